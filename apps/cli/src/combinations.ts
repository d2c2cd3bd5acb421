import { POSTGRES_VARIABLE, type ServeFlags } from './flags.ts';
import { UsageError } from './messages.ts';

/** Refuses a run with nothing to serve, and flags that would have no effect on it. */
export function checkCombination(
  count: { paths: number; databases: number },
  flags: ServeFlags,
): void {
  const refuse = (message: string, ...values: unknown[]) => {
    if (values.some((value) => value !== undefined)) throw new UsageError(message);
  };

  if (count.databases === 0) {
    const message = `--table, --hide-column and --live need --postgres, ${POSTGRES_VARIABLE} or a SQLite file`;
    refuse(message, flags.table, flags.hideColumn, flags.live);
    refuse('--show-column and --trust-view need a database', flags.showColumn, flags.trustView);
  }
  if (!flags.live) refuse('--listen-url needs --live', flags.listenUrl);
  if (count.paths === 0) {
    if (count.databases === 0 && !flags.skills) {
      throw new UsageError(
        "missing required argument 'folder', or else --postgres, --sqlite or --skills",
      );
    }
    const message = '--include, --dotfiles, --max-file-size and --encoding need a folder';
    refuse(message, flags.include, flags.dotfiles, flags.maxFileSize, flags.encoding);
    refuse('--html needs a folder', flags.html);
    if (!flags.skills) {
      const message = '--exclude, --reveal, --gitignore and --poll need a folder or --skills';
      refuse(message, flags.exclude, flags.reveal, flags.gitignore, flags.poll);
    }
  }
  if (flags.documents === false && flags.html === 'text')
    throw new UsageError('--html text is a conversion, and --no-documents makes none');
  if (flags.agent === false)
    refuse('--max-chars is for the tools that --no-agent removes', flags.maxChars);
  if (flags.http === undefined) {
    const message =
      '--host, --allowed-host, --allowed-origin and --allow-unauthenticated need --http';
    refuse(message, flags.host, flags.allowedHost, flags.allowedOrigin, flags.allowUnauthenticated);
    refuse('--webhooks needs --http. Over stdio, use --events.', flags.webhooks);
    if (!flags.explorer) throw new UsageError('--no-explorer needs --http');
  }
}
