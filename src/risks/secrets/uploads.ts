// The commands that send data to another host, with the destination and the data that each one sends.

import { parseShellArguments } from '../../shell/arguments.ts';
import { getProgramName, type SimpleCommand } from '../../shell/command.ts';
import { indexByProgram } from '../../shell/program-table.ts';

export interface Upload {
  /** A URL, or a host name with an optional user name and path. */
  destination: string;
  /** The paths of the uploaded files. `-` denotes standard input. */
  paths: string[];
  /** The text that is sent as content. */
  texts?: string[];
  /** The text that is sent as headers or credentials. */
  headers?: string[];
  /** Whether the content is posted for people to read. */
  isPost?: boolean;
}

const CURL_DATA_OPTIONS =
  '-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form --form-string';
const CURL_HEADER_OPTIONS = '-H --header -u --user --oauth2-bearer -b --cookie';
const CURL_OTHER_OPTIONS =
  '-T --upload-file --url -o --output -X --request -w --write-out -A --user-agent -m --max-time --connect-timeout ' +
  '--retry -c --cookie-jar -D --dump-header -E --cert --key --cacert -K --config -x --proxy --resolve -e --referer';

function parseCurl(args: string[]): Upload | undefined {
  const { operands, hasOption, getOptionValues } = parseShellArguments(
    args,
    `${CURL_DATA_OPTIONS} ${CURL_HEADER_OPTIONS} ${CURL_OTHER_OPTIONS}`,
  );
  const urls = [...getOptionValues('--url'), ...operands];
  const destination = urls.find((url) => url.includes('://')) ?? urls[0];
  if (!destination || hasOption('--unix-socket')) return undefined;
  const values = getOptionValues(...CURL_DATA_OPTIONS.split(' '));
  const attachedPaths = values.flatMap((value) => /^(?:[\w:[\]-]+=?)?[@<]([^;]+)/.exec(value)?.[1] ?? []);
  return {
    destination,
    paths: [...getOptionValues('-T', '--upload-file'), ...attachedPaths],
    texts: [...values, destination],
    headers: getOptionValues(...CURL_HEADER_OPTIONS.split(' ')),
  };
}

function parseWget(args: string[]): Upload | undefined {
  const { operands, getOptionValues } = parseShellArguments(
    args,
    '--post-file --body-file --post-data --body-data --header --method -O -o',
  );
  const [destination] = operands;
  if (!destination) return undefined;
  const texts = [...getOptionValues('--post-data', '--body-data'), destination];
  return {
    destination,
    paths: getOptionValues('--post-file', '--body-file'),
    texts,
    headers: getOptionValues('--header'),
  };
}

function parseHttpie(args: string[]): Upload | undefined {
  const { operands } = parseShellArguments(args, '-a --auth -A --auth-type -o --output --cert --cert-key');
  const [destination, ...items] = /^[A-Z]+$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  if (!destination) return undefined;
  const paths = items.flatMap((item) => /^[\w-]*=?@(.+)/.exec(item)?.[1] ?? []);
  return { destination, paths: ['-', ...paths], texts: items.filter((item) => /^[\w-]+=/.test(item)) };
}

/** Parses a command whose last operand is the destination, and whose other operands are the sources. */
function parseCopy(args: string[], valueOptions: string): Upload | undefined {
  const paths = parseShellArguments(args, valueOptions).operands;
  const destination = paths.pop() ?? '';
  return /^[^/:]{2,}:/.test(destination) ? { destination, paths } : undefined;
}

/** Parses a command that sends its standard input to its first operand. */
function parseStream(args: string[], valueOptions: string): Upload | undefined {
  const [destination] = parseShellArguments(args, valueOptions, true).operands;
  // The remote command logs in with its standard input.
  const isLogin = args.some((arg) => /--password-stdin|--with-token|\bsudo -S/.test(arg));
  return destination && !isLogin ? { destination, paths: ['-'] } : undefined;
}

function parseCodeHostPost(args: string[], destination: string): Upload | undefined {
  const textOptions = '-b --body -t --title -m --message -d --desc --description -n --notes';
  const { operands, getOptionValues } = parseShellArguments(
    args,
    `${textOptions} -F --body-file --notes-file -f --filename -R --repo -a --add`,
  );
  const [group = '', action = '', ...files] = operands;
  if (
    !/^(?:gist|snippet|issue|pr|mr|release) (?:create|new|edit|update|comment|note|review|upload)$/.test(
      `${group} ${action}`,
    )
  )
    return undefined;
  const paths = [...files, ...getOptionValues('-F', '--body-file', '--notes-file', '-a', '--add')];
  if (/^(?:gist|snippet)$/.test(group) && paths.length === 0) paths.push('-');
  return { destination, paths, texts: getOptionValues(...textOptions.split(' ')), isPost: true };
}

const parseBucketCopy = (args: string[]) =>
  args.some((arg) => /^(?:cp|mv|sync|rsync|copy|copyto)$/.test(arg))
    ? parseCopy(args, '--profile --region --endpoint-url --acl --sse --exclude --include --project --config -x')
    : undefined;
const parsePaste = (args: string[], destination: string): Upload => ({
  destination,
  paths: ['-', ...args],
  isPost: true,
});

const UPLOAD_PARSERS: [programs: string, parse: (args: string[]) => Upload | undefined][] = [
  ['curl', parseCurl],
  ['wget', parseWget],
  ['http https xh', parseHttpie],
  ['scp', (args) => parseCopy(args, '-i -P -o -F -J -l -c')],
  [
    'rsync',
    (args) =>
      parseShellArguments(args, '-e').hasOption('-n')
        ? undefined
        : parseCopy(args, '-e --rsh --exclude --include --filter -f'),
  ],
  ['aws gsutil gcloud rclone', parseBucketCopy],
  ['ssh', (args) => parseStream(args, '-i -p -o -F -J -l -L -R -D -S -c')],
  ['nc ncat netcat', (args) => (args.includes('-l') ? undefined : parseStream(args, '-w -q -p -s'))],
  ['mail mailx sendmail mutt', (args) => parseStream(args, '-s -r -f -c -b -a -A')],
  ['gh', (args) => parseCodeHostPost(args, 'github.com')],
  ['glab', (args) => parseCodeHostPost(args, 'gitlab.com')],
  ['pastebinit', (args) => parsePaste(args, 'pastebin.com')],
];

const UPLOAD_PARSER_BY_PROGRAM = indexByProgram(UPLOAD_PARSERS);

/** Returns what a command sends to a host, or undefined if its program uploads nothing. */
export const parseUpload = ({ words }: SimpleCommand): Upload | undefined =>
  UPLOAD_PARSER_BY_PROGRAM.get(getProgramName(words[0]))?.(words.slice(1));
