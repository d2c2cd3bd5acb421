import { find, tell } from './dom.ts';

const KEY = 'mcp-resources-explorer.token';

const form = find('sign-in', HTMLFormElement);
const input = find('token', HTMLInputElement);
const refusal = find('refusal', HTMLElement);
const signOut = find('sign-out', HTMLButtonElement);

/** The bearer token of this tab. A change reloads the page, so nothing of the last caller stays. */
export const token = sessionStorage.getItem(KEY);

form.onsubmit = (event) => {
  event.preventDefault();
  const typed = input.value.trim().replace(/^bearer\s+/i, '');
  if (!/^[!-~]+$/.test(typed)) return tell(refusal, 'A token is ASCII, and has no spaces.');
  sessionStorage.setItem(KEY, typed);
  location.reload();
};

signOut.hidden = token === null;
signOut.onclick = () => {
  sessionStorage.removeItem(KEY);
  location.reload();
};

/** Gives the page over to the form. `reason` says what is wrong with the token, if there was one. */
export function askForToken(reason: string): void {
  sessionStorage.removeItem(KEY);
  tell(refusal, token === null ? '' : reason);
  signOut.hidden = true;
  form.hidden = false;
  input.focus();
}
