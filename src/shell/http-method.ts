import { parseShellArguments } from './arguments.ts';
import { getProgramName } from './command.ts';

const CURL_BODY_OPTIONS = '-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file';

/** Returns the method of the HTTP client command `words` if it is POST, PUT, PATCH or DELETE. */
export function findMutatingHttpMethod(words: readonly string[]): string | undefined {
  const method = findHttpMethod(getProgramName(words[0]), words.slice(1))?.toUpperCase();
  return /^(?:POST|PUT|PATCH|DELETE)$/.test(method ?? '') ? method : undefined;
}

function findHttpMethod(program: string, argumentWords: string[]): string | undefined {
  if (/^(?:https?|xh)$/.test(program)) return parseShellArguments(argumentWords, '-a --auth').operands[0];
  if (program === 'wget') {
    const { getOptionValues, hasOption } = parseShellArguments(argumentWords, '--method');
    return getOptionValues('--method')[0] ?? (hasOption('--post-data', '--post-file') ? 'POST' : 'GET');
  }
  if (program !== 'curl') return undefined;
  const { getOptionValues, hasOption } = parseShellArguments(
    argumentWords,
    `-X --request -H -o -u -w ${CURL_BODY_OPTIONS}`,
  );
  const hasBody = hasOption(...CURL_BODY_OPTIONS.split(' ')) && !hasOption('-G', '--get');
  return getOptionValues('-X', '--request').at(-1) ?? (hasBody ? 'POST' : 'GET');
}
