// Rules that detect a secret by the program to which it is passed.

import { classifySecretName } from '../../risks/secrets/secret-name.ts';
import { createPrefixRule, matchAtOffset, type SecretRule, splitWords } from './rule.ts';
import { createUnnamedRange, isLearnableSecret } from './secret-confidence.ts';
import { isPath, isSecretValue } from './secret-value.ts';
import { findValueRanges, type SecretRange, VALUE_END_PATTERNS } from './value-range.ts';

/**
 * Each entry has space-separated program names, and a pattern for the text that precedes the secret in the arguments.
 */
const SECRET_OPTIONS: [programs: string, prefixPattern: RegExp][] = [
  ['mysql mariadb 7z rar unrar', /\s-h?p(?=\S)/],
  ['sshpass mongo login useradd usermod twine poetry jf oc cqlsh rdesktop psexec sqoop beeline', /\s-p ?(?=[^\s-])/],
  ['keychain create-keychain unlock-keychain rabbitmqadmin cypher-shell influx evil-winrm', /\s-p +/],
  ['redis-cli valkey-cli keydb-cli', /\s(?:-a|auth(?: +default)?) +/i],
  ['sqlcmd osql isql tsql snowsql bcp zip unzip mosquitto_ ipmitool security', /\s-P ?/],
  ['ldap add-generic-password add-internet-password', /\s-w +/],
  ['ldappasswd', /\s-s +/],
  ['openssl', /\s-[kK] +|^ passwd(?: -\w+)* (?!-)/],
  ['nuget set-key-partition-list', /\s-k +/],
  ['ssh-keygen', /\s-[NP] +/],
  ['snmp', /\s-[cA] +/],
  ['snmp', /\s-X +/],
  ['curl', /\s-b +(?=\S*=)/],
  ['secret', /^ set\b.*?\s(?:-b ?|(?:--body|--value)[ =])/],
  ['doppler dotnet', /^ (?:user-)?secrets set +[\w:."'-]+ +(?!-)/],
  ['poetry', /^ config +http-basic\S+ +\S+ +/],
  ['cargo wandb snyk ansible-vault', /^ (?:login|auth|encrypt_string) +(?!-)/],
  ['codecov', /\s-t +/],
  ['sonar-scanner mvn', /-Dsonar\.login=/],
  ['put-parameter', /\s--value[ =]/],
  ['htpasswd mosquitto_passwd', /\s-\w{0,4}n\w{0,4}(?<=b\w*) +\S+ +|\s-\w{0,4}b\w{0,4} +\S+ +\S+ +/],
  ['smbclient rpcclient', /\s-U +['"]?[^\s%]+%/],
  ['lftp', /\s-u +['"]?[^\s,]+,/],
  ['vault', /^ (?:login|operator unseal) +(?![a-z]+ [a-z]+ )(?=[^\s=-]+(?:\s|$))/],
  ['rabbitmqctl', /\s(?:add_user|change_password|authenticate_user) +\S+ +/],
  ['mysqladmin nmcli', /\s(?:password|wifi-sec\.psk) +/],
  ['ngrok', /authtoken +/],
  ['wpa_passphrase', /^ +(?:"[^"]*"|\S+) +/],
  ['dscl', /\s-passwd +\S+ +/],
  ['net', /^ user +\S+ +(?![/*])|^ use +(?:\w: +)?\\\S+ +(?:\/user:\S+ +)?(?![/*])/i],
  ['schtasks xfreerdp wfreerdp signtool', /\s\/r?p[ :]/i],
  ['mc', /^ alias set +\S+ +\S+ +\S+ +/],
];
/** Matches the names that also apply as prefixes of related programs, such as mysqldump, ldapsearch and 7za. */
const PROGRAM_FAMILY_PATTERN = /^(?:mysql|mariadb|mongo|ldap|snmp|mosquitto_|7z)$/;
/** Matches the arguments of one simple command. */
const ARGUMENTS_PATTERN = /^(?:"[^"]*"|'[^']*'|\\\r?\n|[^\n;|&])*/;
const MAX_COMMAND_LENGTH = 1000;

const optionRules = SECRET_OPTIONS.flatMap(([programs, prefixPattern]) =>
  splitWords(programs).map(
    (program): SecretRule => ({
      keywords: [program],
      findRanges(text, offset) {
        const programName = matchAtOffset(/(?<!\w)[\w-]{2,40}(?:\.exe)?(?= )/y, text, offset)?.[0];
        if (
          !programName ||
          !(programName.replace('.exe', '').length === program.length || PROGRAM_FAMILY_PATTERN.test(program))
        )
          return [];
        const start = offset + programName.length;
        const prefixMatch = prefixPattern.exec(
          ARGUMENTS_PATTERN.exec(text.slice(start, start + MAX_COMMAND_LENGTH))?.[0] ?? '',
        );
        return prefixMatch
          ? findValueRanges(
              text,
              start + prefixMatch.index + prefixMatch[0].length,
              VALUE_END_PATTERNS.word,
              (value) => !isPath(value),
            )
          : [];
      },
    }),
  ),
);

/** Matches a command that reads a secret from stdin. */
const STDIN_SECRET_COMMAND_PATTERN =
  /--(?:[\w-]{0,20}(?:password|token|key|secret)-stdin|with-(?:token|api-key)|passphrase-fd)|\bsudo(?: -\w+)* -\w*S|\b(?:(?:ch|smb|ht|vnc)?passwd|kinit|cryptsetup|kubeseal|login|signin)(?: |$)|secrets?[ :](?:set|put|create|add|import|update|versions)|secret-value|put-parameter|create secret|\benv[ :](?:add|set|update)|(?:pass|keyring|secret-tool) (?:insert|set|store)|vault (?:kv put|write|encrypt_string)|systemd-creds|config set .*--secret/;
const PRINT_COMMAND_PATTERN =
  /(?<!\w)(?:echo|printf|yes) +(?:-[neE]{1,3} +|-- +)?(?:['"]?%s(?:\\n)?['"]? +)?((?:"[^"]{0,500}"|'[^']{0,500}'|[^\n;|&>"']){1,200})(?:\|(?!\|)((?:\\?\n(?= )|[^\n;&]){1,300})|>>? ?(\S{1,200}))/dy;

/** Matches a pipeline that consists of `tee`, and captures the file that it writes. */
const TEE_COMMAND_PATTERN = /^ *(?:sudo +)?tee +(?:-a +)?([^\s|>]+)[^|]*$/;

/** Detects text that is piped to a command that reads a secret, or redirected to a file with a secret's name. */
const printedSecretRule: SecretRule = {
  keywords: splitWords('echo printf yes'),
  findRanges(text, offset) {
    const match = matchAtOffset(PRINT_COMMAND_PATTERN, text, offset);
    if (!match) return [];
    const [, value = '', pipeline, redirectPath] = match;
    const teePath = pipeline && TEE_COMMAND_PATTERN.exec(pipeline)?.[1];
    const pipeTarget = teePath ? undefined : pipeline;
    const file = (teePath ?? redirectPath ?? '').replace(/["']/g, '');
    const start = match.indices?.[1]?.[0];
    if (start === undefined) return [];
    const name = file.slice(file.lastIndexOf('/') + 1).replace(/\.txt$/, '');
    const isSecretTarget = pipeTarget
      ? STDIN_SECRET_COMMAND_PATTERN.test(pipeTarget.replace(/ *\|\|.*/s, ''))
      : !/.\.|pgpass/.test(name) && classifySecretName(name) === 'yes';
    // A NAME=value line that is written to a file is left to `findNamedValue`.
    return isSecretTarget && (pipeTarget || !value.includes('=')) ? findValueRanges(text, start) : [];
  },
};

const HEREDOC_PATTERN = /<<(?:< *|-? ?['"]?(\w{1,40})['"]?( ?\|.{1,300})?\r?\n)/y;

/** Detects a here-string or a here-document that is passed to a command that reads a secret. */
const heredocRule: SecretRule = {
  keywords: ['<<'],
  findRanges(text, offset) {
    const match = matchAtOffset(HEREDOC_PATTERN, text, offset);
    if (!match) return [];
    const command =
      match[2] ??
      text
        .slice(Math.max(0, offset - 300), offset)
        .split(/[\n;&|]/)
        .at(-1);
    // A title or a commit message can contain a word such as "login".
    if (!STDIN_SECRET_COMMAND_PATTERN.test(command?.replace(/ (?:--title|--message|-m) .*/, '') ?? '')) return [];
    const start = HEREDOC_PATTERN.lastIndex;
    if (!match[1]) return findValueRanges(text, start);
    const length = text.slice(start, start + 4 * MAX_COMMAND_LENGTH).indexOf(`\n${match[1]}`);
    return length > 0 && !text.slice(start, start + length).includes('$(') ? [[start, start + length]] : [];
  },
};

const PAIR_PATTERN = / +[\w.-]{1,100}=/y;

/** Detects every value in `secrets set A=… B=…`, regardless of its name. */
const secretsSetRule: SecretRule = {
  keywords: ['secrets set', 'secrets:set'],
  findRanges(text, offset) {
    const ranges: SecretRange[] = [];
    for (let searchOffset = offset + 'secrets set'.length; matchAtOffset(PAIR_PATTERN, text, searchOffset);) {
      const start = PAIR_PATTERN.lastIndex;
      const [range] = findValueRanges(text, start);
      if (range) ranges.push(createUnnamedRange(range));
      searchOffset = range
        ? range[1] + range[0] - start
        : start + (matchAtOffset(/\S{0,200}/y, text, start)?.[0].length ?? 0);
    }
    return ranges;
  },
};

const SETTER_PATTERN =
  /(?<!\w|\w-(?=config))(?:(set[x]?|setenv|config|ENV)|put|add|fill|type|write [\w.]{1,60}) +((?:--?[a-z-]{1,12} +){0,3})(?!set )(["']?[\w./:@#[\]=-]{1,200}(?<!=)["']?) +(?=[^\s=<>|&;-])/iy;

/** Detects a name and its value in adjacent arguments, as in `npm config set _authToken …`. */
const setterRule: SecretRule = {
  keywords: splitWords('set config env put add fill type write'),
  findRanges(text, offset) {
    const match = matchAtOffset(SETTER_PATTERN, text, offset);
    if (!match) return [];
    const [, configVerb, flags = '', word = ''] = match;
    const start = SETTER_PATTERN.lastIndex;
    const name = flags.includes('--secret') ? 'secret' : word;
    // These forms read or unset the variable. `env` takes a name and a value as two arguments only in a Dockerfile.
    if (/(?:^| )(?:-u|--unset|--get)\b/.test(flags) || configVerb === 'env') return [];
    if (/^[^[]*=/.test(word) || classifySecretName(name) === 'no') return [];
    // "add token refresh" and "set cookie or header" are prose, and the arguments of `git add` are paths.
    const isSentence = /^[a-z]{1,8} [a-z`]/.test(text.slice(start, start + 30));
    const isAssignment = !isSentence && (configVerb !== undefined || /^["']?(?:[A-Z\d]+_\w+|#|.*\[)/.test(name));
    const isSecret = (value: string) =>
      (isAssignment || (isLearnableSecret(value) && !value.includes('/'))) &&
      !/^(?:FOR|for|production|preview|development|staging)$/.test(value) &&
      isSecretValue(name, value);
    return findValueRanges(text, start, VALUE_END_PATTERNS.word, isSecret);
  },
};

const USER_OPTION_PATTERN =
  /(?<=\s-[a-zA-Z]{0,6})[uU] (?=["']?[^\s:"']{0,200}:(?!\/\/))|(?<=\s)(?:-[uU]|--(?:proxy-)?user[ =]|-a )(?=["']?[^\s:"']{0,200}:(?!\/\/))/y;

/**
 * Detects the password in `-u user:password`. If the password is empty, the user name is an API key and is redacted.
 */
const userPasswordRule: SecretRule = {
  keywords: ['u ', '-u', '-a ', '--user', '--proxy-user'],
  findRanges(text, offset): SecretRange[] {
    if (!matchAtOffset(USER_OPTION_PATTERN, text, offset)) return [];
    // Matches Docker's user:group, a `date` format, a variable, a Git refspec or a remote path.
    const nonSecretPattern =
      /^(?:\d+:\d+|(\w+):\1|\[REDACTED\]?:?)$|^[+)]|:\$\{?\w+\}?$|:\$\(|\$\{\w+:-[^:]*$|^HEAD:|:~?\/[a-z]+\//;
    const start = USER_OPTION_PATTERN.lastIndex;
    const isHttpClient = /\b(?:curl|https?) /.test(text.slice(Math.max(0, offset - 300), offset));
    if (!isHttpClient && text.startsWith('-a ', offset)) return [];
    const isSecret = (pair: string) => !nonSecretPattern.test(pair) || (isHttpClient && /^(\w+):\1$/.test(pair));
    return findValueRanges(text, start, VALUE_END_PATTERNS.word, isSecret).map(([pairStart, pairEnd]) => {
      const colonIndex = text.indexOf(':', pairStart);
      return colonIndex >= pairEnd - 1 ? [pairStart, Math.min(colonIndex, pairEnd)] : [colonIndex + 1, pairEnd];
    });
  },
};

const fromLiteralRule = createPrefixRule(['--from-literal'], /--from-literal[= ]['"]?[\w.-]{1,100}=/y);

export const COMMAND_SECRET_RULES: SecretRule[] = [
  ...optionRules,
  printedSecretRule,
  heredocRule,
  secretsSetRule,
  setterRule,
  userPasswordRule,
  {
    ...fromLiteralRule,
    findRanges: (text, offset) => fromLiteralRule.findRanges(text, offset).map(createUnnamedRange),
  },
  createPrefixRule(
    ['convertto-securestring'],
    /ConvertTo-SecureString +(?:-(?:String|AsPlainText|Force) +){0,3}(?!-)/iy,
  ),
];
