import { type Auth, type Authenticate, json, type Module } from '@mcp-resources/server';

/** For the demo only. A real server would use `jwtAuthenticator`, or ask its own user store. */
export const TOKENS = new Map<string, Auth>([
  ['clerk-token', { subject: 'clerk', scopes: [] }],
  ['manager-token', { subject: 'manager', scopes: ['payroll'] }],
]);

export const authenticate: Authenticate = (token) => TOKENS.get(token);

const nameOf = (auth: Auth | undefined) => auth?.subject ?? 'guest';

/** Access rules. To a caller who is denied, a resource looks as if it did not exist. */
export const users: Module = (scope) => {
  scope
    .resource('user://{name}', {
      name: 'Profile',
      description: 'Each user sees only their own. Without a token you are "guest".',
      mimeType: 'application/json',
      allowInstance: ({ auth, params }) => params.name === nameOf(auth),
      list: ({ auth }) => [{ params: { name: nameOf(auth) }, name: 'Your profile' }],
      complete: {
        name: (typed, { auth }) => [nameOf(auth)].filter((name) => name.startsWith(typed)),
      },
      read: ({ name }, { auth }) => json({ name, scopes: auth?.scopes ?? [] }),
    })
    .resource('mcp://staff/payroll', {
      name: 'Payroll',
      description: 'Only for a token with the scope "payroll"',
      mimeType: 'text/csv',
      allow: ({ auth }) => auth?.scopes.includes('payroll') ?? false,
      read: () => 'role,hours\nclerk,32\nmanager,40\n',
    });
};
