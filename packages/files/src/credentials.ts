// The manual states these lists, in docs/sources/files.md. Keep the two alike.

const FOLDERS = new Set(['.ssh', '.gnupg', '.aws', '.azure', '.kube']);

const FILES = [
  // Keys and key stores.
  /\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|kdbx)$/,
  /^(?:id_(?:rsa|dsa|ecdsa|ed25519)[^.]*|ssh_host_\w+_key)$/,
  // Environment files, but not the patterns for them that projects publish.
  /\.env(?:\.local)?$|^\.env(?:rc)?(?:$|[-_.](?!(?:.*[-_.])?(?:example|sample|template)$))/,
  // What cloud consoles and tools write.
  /^(?:.*service[-_]?account.*|.*-adminsdk-.*|client_secret.*|\.?credentials)\.json$/,
  /^(?:credentials|kubeconfig|secrets\.(?:json|ya?ml|toml))$/,
  /\.tfstate(?:\.\d+)?$/,
  /^\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)$/,
];

const BACKUP = /(?:\.(?:bak|backup|old|orig)|~)$/;

/** Whether a name is that of a key, a credential file, a backup of one, or a folder of them. */
export function holdsCredentials(name: string, isFolder: boolean): boolean {
  const lower = name.toLowerCase();
  if (isFolder) return FOLDERS.has(lower);
  const original = lower.replace(BACKUP, '');
  return FILES.some((pattern) => pattern.test(original));
}
