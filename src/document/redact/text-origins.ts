import type { Session } from '../../calls/model.ts';
import { hashTextSample } from '../../util/text-cache.ts';
import { SecretSet } from './secret-set.ts';
import { listSecretCandidates, listSecretContainers } from './secret-words.ts';

/** Only this many characters of a part are compared, which bounds the work for each printed character. */
const MAX_PART_LENGTH = 64;
/** Matches the separators of the lines and shell commands in a text. Each of those can be printed on its own. */
const COMMAND_SEPARATOR_PATTERN = /\s*(?:[\n;]|&&|\|\|?)\s*/;
/** The input keys of Claude Code's common tools. They are no secrets, and nearly every session contains them. */
const BUILT_IN_INPUT_KEYS = new Set(
  `description run_in_background dangerouslyDisableSandbox file_path notebook_path old_string new_string replace_all
  output_mode head_limit subagent_type`.split(/\s+/),
);

/** Maps parts of texts to the sessions from which the texts were read. */
class PartIndex {
  private readonly parts = new SecretSet();
  private readonly sessionsByPart = new Map<string, Set<Session>>();

  addParts(session: Session, parts: string[]): void {
    for (const part of parts) {
      // The session's ID and directory are printed with most calls, and are not secrets.
      if (part === session.id || session.cwd?.includes(part)) continue;
      const prefix = part.slice(0, MAX_PART_LENGTH);
      this.parts.add(prefix);
      this.sessionsByPart.getOrInsertComputed(prefix, () => new Set()).add(session);
    }
  }

  /** Returns the sessions of the parts in `text`, and removes those entries if `removesEntries` is set. */
  findSessions(text: string, removesEntries: boolean): Session[] {
    if (this.sessionsByPart.size === 0) return [];
    return this.parts.findAll(text).flatMap((part) => {
      const sessions = [...(this.sessionsByPart.get(part) ?? [])];
      if (removesEntries) this.sessionsByPart.delete(part);
      return sessions;
    });
  }
}

/**
 * The redactor receives text without its origin. This class finds the sessions from which a printed text may have been
 * read. An extra session costs only time, whereas a missing one can leak a secret.
 */
export class TextOrigins {
  private readonly sessionsByText = new Map<string, Set<Session>>();
  /** The hashes of the keys of `sessionsByText`. Checking one avoids interning every printed text, as in `TextCache`. */
  private readonly textHashes = new Set<number>();
  /** The words that can be a secret by themselves. */
  private readonly candidates = new PartIndex();
  /** The paths and phrases that can contain a secret. Unrelated sessions share many of them. */
  private readonly containers = new PartIndex();

  /** Registers a text of which any part can be printed. */
  addText(session: Session, text: string): void {
    if (BUILT_IN_INPUT_KEYS.has(text)) return;
    this.addWholeText(session, text);
    for (const command of text.split(COMMAND_SEPARATOR_PATTERN)) this.addExactText(session, command);
    this.addContainers(session, listSecretContainers(text));
  }

  /** Registers a text that is printed whole. */
  addWholeText(session: Session, text: string): void {
    this.addExactText(session, text);
    this.addCandidates(session, listSecretCandidates(text));
  }

  addCandidates(session: Session, candidates: string[]): void {
    this.candidates.addParts(session, candidates);
  }

  addContainers(session: Session, containers: string[]): void {
    this.containers.addParts(session, containers);
  }

  /**
   * Returns the sessions from which `text` may have been read. Unless `isPeek` is set, the caller must index them, since a
   * later call may omit them.
   */
  findSessions(text: string, { isPeek = false } = {}): Session[] {
    const exactSessions = this.textHashes.has(hashTextSample(text)) ? this.sessionsByText.get(text) : undefined;
    return [
      ...this.candidates.findSessions(text, !isPeek),
      ...(exactSessions ?? this.containers.findSessions(text, !isPeek)),
    ];
  }

  private addExactText(session: Session, text: string): void {
    if (text.length < 8 || session.cwd?.includes(text)) return;
    this.sessionsByText.getOrInsertComputed(text, () => new Set()).add(session);
    this.textHashes.add(hashTextSample(text));
  }
}
