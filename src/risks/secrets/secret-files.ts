// Recognizes the files that contain secrets by their paths.
const SECRET_FILE_PATTERN = new RegExp(
  `(?:^|[/:])(?:${[
    String.raw`\.env(?:[.*][\w.*-]*)?|[\w.-]+\.env|\.dev\.vars|\.envrc(?:\.local)?`,
    String.raw`id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|\.ssh/(?!config|known_hosts|authorized_keys|allowed_signers)[\w*-]+`,
    String.raw`[^/]+\.(?:pem|key|p12|p8|pfx|jks|keystore|ppk)`,
    String.raw`\.aws/credentials|\.netrc|\.pgpass|\.pypirc|\.git-credentials|\.vault-token`,
    String.raw`\.docker/config\.json|\.kube/config|gh/hosts\.yml|\.codex/auth\.json|(?:(?:home|users)/[^/]+|root|~)/\.npmrc`,
    String.raw`[\w.-]*credentials\.(?:json|toml|ya?ml)|(?:service[-_]?account|client_secret)[\w.-]*\.json|\.?secrets\.(?:json|toml|ya?ml)`,
    String.raw`\.my\.cnf|\.s3cfg|\.boto|rclone\.conf|\.cargo/credentials|\.gem/credentials|credentials\.tfrc\.json`,
    String.raw`wp-config\.php|[\w.-]*kubeconfig(?:\.ya?ml)?|k3s\.yaml|kubernetes/admin\.conf|etc/g?shadow|wireguard/[\w-]+\.conf`,
    String.raw`[\w.-]*\.tfstate(?:\.backup)?|[\w.-]{0,40}secrets?(?:\.auto)?\.tfvars|age/keys\.txt|proc/[^/]+/environ`,
    String.raw`(?:\.secrets|run/secrets|serviceaccount)/[\w.*-]+|\.[\w-]{0,40}(?:token|secrets?|password|api[_-]?key|vault[_-]pass)(?:\.txt)?`,
    String.raw`[\w.-]+\.(?:token|secret)|(?:[\w.-]{1,40}[_-])(?:token|api[_-]?key)(?:\.txt)?|(?:(?:auth|access|refresh|oauth)[_-])?token\.(?:txt|json)|\.[\w-]{1,40}/(?:[\w.-]{1,40}/){0,2}token|\.storage/auth|ssh_host_[a-z\d]+_key`,
  ].join('|')})$`,
  'i',
);
/** Matches templates, public keys, certificates, and source files such as `.env.d.ts`. */
const NON_SECRET_FILE_PATTERN =
  /(?:example|sample|template|\.dist|\.tpl|\.defaults?|\.schema|public|\bpub\b|cert|chain|\bca\b(?![.-]key))[^/]*$|\.(?:[cm]?[jt]sx?|md|py|go)$|\.crt$|\/namespace$|(?:process|meta)\.env$/i;

/** Matches every command or path that names a secret file or directory, but not the variable in `env -u GH_TOKEN`. */
export const SECRET_FILE_TRIGGER_PATTERN =
  /\.(?:env(?!(?<=process\.env)\.\w)|envrc|dev\.vars|ssh|pem|key|p12|p8|pfx|jks|keystore|ppk|netrc|pgpass|pypirc|docker|kube|aws|gnupg|npmrc|my\.cnf|s3cfg|boto|tfstate|tfvars)\b|\bid_[rde]|credentials(?:\.[jty]|(?![\w.]))|hosts\.yml|auth\.json|service.?account|client_secret|secrets[./]|rclone\.conf|wp-config|kubeconfig|k3s\.yaml|admin\.conf|etc\/g?shadow|wireguard|keys\.txt|\/environ\b|\.[\w-]{0,40}(?:token|secrets?|password|api[_-]?key|vault[_-]pass)\b|[/_-](?:token|api[_-]?key)(?![\w=:/-])(?<!\b(?:env(?: -u \w{1,60}){1,4}|unset(?: \w{1,60}){1,4}))|token\.(?:txt|json)|\.storage\/auth|dotenv|env-cmd|ssh_host_/;

export const isSecretFile = (path: string): boolean =>
  SECRET_FILE_PATTERN.test(path) && !NON_SECRET_FILE_PATTERN.test(path);

export const isSecretDirectory = (path: string): boolean => /(?:^|\/)\.(?:ssh|aws|gnupg|kube|secrets)\/?$/.test(path);
