import { asObject, asText } from '../../transcript/json.ts';
import { isSecretName } from './secret-name.ts';

/** `exact` text has only secrets. In `mixed` text, a line is a secret only if it looks random. */
export type SecretContentKind = 'exact' | 'mixed';

/** Returns the kind of content that the name of `path` implies, or undefined if it names no secret. */
export function classifySecretFile(path: string): SecretContentKind | undefined {
  const [name = '', directory = ''] = path.split(/[\\/]/).reverse();
  if (/^\.env(?:rc|\..+)?$|.\.env$/.test(name)) return 'mixed';
  if (/.\.(?:key|secret|token|pass|password)$/.test(name)) return 'exact';
  const stem = name.replace(/\.(?:txt|b64)$/, '');
  if (/.\.|^(?:passwd|README|\.git\w+|)$/.test(stem)) return undefined;
  return isSecretName(stem) || /^\.?secrets?$/.test(directory) ? 'exact' : undefined;
}

export function classifyInputFile(input: unknown): SecretContentKind | undefined {
  const { file_path: filePath, path } = asObject(input) ?? {};
  const pathText = asText(filePath ?? path);
  return pathText ? classifySecretFile(pathText) : undefined;
}
