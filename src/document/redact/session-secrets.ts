import { type Call, compareByTime, type Notice, type Session, type TranscriptFile } from '../../calls/model.ts';
import type { PayloadReader } from '../../history/evidence/payload-reader.ts';
import type { HistorySnapshot } from '../../history/history-snapshot.ts';
import type { Passage } from '../../transcript/passages.ts';
import { listJsonTexts } from '../../util/list-json-texts.ts';
import { describeSecretOutput, findInputSecrets, findResultSecrets } from './call-secrets.ts';
import { FileSecretIndex } from './file-secret-index.ts';
import type { Redactor, SecretFinder } from './redactor.ts';
import { ScreenedInputStore } from './screened-input-store.ts';
import { listDecodedTexts } from './secret-encodings.ts';
import { getFileSize, SecretIndexQueue } from './secret-index-queue.ts';
import { SecretSet } from './secret-set.ts';
import { listSecretCandidates, listSecretContainers } from './secret-words.ts';
import { TextOrigins } from './text-origins.ts';

type SecretSnapshot = Pick<HistorySnapshot, 'evidence' | 'sessions' | 'notices'>;

/**
 * Makes `redactor` also redact the secrets that only another record of their session marks. Call it for each snapshot
 * before anything is read from that snapshot.
 */
export function trackSessionSecrets(redactor: Redactor, snapshot: SecretSnapshot): void {
  // `instanceof` cannot be used, since each bundle has its own copy of the class.
  redactor.secretFinder ??= new SessionSecretFinder(redactor, snapshot.evidence);
  (redactor.secretFinder as SessionSecretFinder).setSnapshot(snapshot);
}

/** Returns a number that changes when a file or a call is added to `session`, or when one of its files grows. */
function getSessionSize({ files, calls }: Session): number {
  return files.reduce((size, file) => size + getFileSize(file), files.length + calls.length);
}

/** Returns the `secrets` that occur in `text`, in plain or encoded form. */
function findOccurringSecrets(text: string, secrets: SecretSet): string[] {
  const occurringSecrets = secrets.findAll(text);
  for (const decodedText of listDecodedTexts(text))
    for (const secret of secrets.findAll(decodedText)) occurringSecrets.push(secret);
  return occurringSecrets;
}

/**
 * Indexes a session when the redactor is about to print a text that was read from it. A secret of an indexed session is
 * added to the redactor when a text that was read from that session contains it. Adding all of them would remove a
 * wrongly learned word from the output of every other session.
 */
class SessionSecretFinder implements SecretFinder {
  version = 0;
  /** The latest snapshot, until the texts that it stores in memory have been added to `origins`. */
  private pendingSnapshot: SecretSnapshot | undefined;
  private readonly origins = new TextOrigins();
  /** The texts that have been read from each session since it was last indexed. */
  private readonly pendingTexts = new WeakMap<Session, Set<string>>();
  /** The sessions whose calls are about to be printed. They are indexed as soon as a text is read from them. */
  private readonly readAheadSessions = new WeakSet<Session>();
  /** The sessions to index when `deferIndexing` ends, or undefined outside that method. */
  private deferredSessions: Set<Session> | undefined;
  /** `size` is the value of `getSessionSize` at the time when the session was indexed. */
  private readonly sessionIndexes = new WeakMap<Session, { secrets: SecretSet; size: number }>();
  /** `index` is retained only for a file that has changed, since it is large and most files never grow. */
  private readonly fileIndexes = new WeakMap<
    TranscriptFile,
    { secrets: string[]; sizeBytes: number; index?: FileSecretIndex }
  >();
  private readonly indexQueue: SecretIndexQueue;
  private readonly screenedInputs = new ScreenedInputStore();
  private readonly telemetryIndexes = new WeakMap<Session, { index: FileSecretIndex; calls: Set<Call> }>();
  private readonly callsBySession = new WeakMap<Session, Map<string, Call>>();
  private readonly redactor: Redactor;
  private readonly evidence: PayloadReader;

  constructor(redactor: Redactor, evidence: PayloadReader) {
    this.redactor = redactor;
    this.evidence = evidence;
    this.indexQueue = new SecretIndexQueue(evidence);
    evidence.onRead = (session, passages, call) => {
      this.indexReadAheadSession(session);
      for (const passage of passages) this.addPassage(session, passage, call);
    };
    evidence.findPrefetchedCall = (call) => {
      this.indexReadAheadSession(call.context.session);
      const payload = this.screenedInputs.readCall(call);
      redactor.screenedInput = payload ?? redactor.screenedInput;
      return payload;
    };
    evidence.onReadAhead = (calls, options) => {
      const callOffsetsByFile = new Map<TranscriptFile, number[]>();
      for (const { context, offset } of options?.printsInputs ? calls : [])
        callOffsetsByFile.getOrInsertComputed(context.file, () => []).push(offset);
      for (const session of new Set(calls.map(({ context }) => context.session))) {
        this.readAheadSessions.add(session);
        this.indexQueue.addFiles(session.files, { callOffsetsByFile });
      }
      this.indexQueue.startWorkers();
    };
  }

  setSnapshot(snapshot: SecretSnapshot): void {
    this.pendingSnapshot = snapshot;
    this.version++;
  }

  findSecrets(text: string): string[] {
    if (this.pendingSnapshot) this.addSnapshotTexts(this.pendingSnapshot);
    const sessions = this.origins.findSessions(text).filter((session) => this.pendingTexts.has(session));
    if (!this.deferredSessions) return this.indexSessions([...new Set(sessions)]);
    for (const session of sessions) this.deferredSessions.add(session);
    return [];
  }

  deferIndexing(redactTexts: () => void): string[] {
    if (this.deferredSessions) {
      redactTexts();
      return [];
    }
    const sessions = new Set<Session>();
    this.deferredSessions = sessions;
    try {
      redactTexts();
    } finally {
      this.deferredSessions = undefined;
    }
    return this.indexSessions([...sessions]);
  }

  requestIndex(session: Session, texts: readonly string[] = []): boolean {
    if (this.pendingSnapshot) this.addSnapshotTexts(this.pendingSnapshot);
    const originSessions = texts
      .flatMap((text) => this.origins.findSessions(text, { isPeek: true }))
      .filter((originSession) => this.pendingTexts.has(originSession));
    const files = [...new Set([session, ...originSessions])]
      .filter((requiredSession) => !this.getIndexedSecrets(requiredSession))
      .flatMap((requiredSession) => requiredSession.files);
    if (files.length === 0) return true;
    this.indexQueue.addFiles(files, { isRequired: true });
    this.indexQueue.startWorkers({ isInteractive: true });
    return !this.indexQueue.isWaitingForWorker(files);
  }

  private indexReadAheadSession(session: Session): void {
    if (this.readAheadSessions.has(session) && !this.getIndexedSecrets(session))
      this.redactor.addKnownSecrets(this.indexSessions([session]));
  }

  private addPassage(session: Session, { kind, content, callId }: Passage, knownCall: Call | undefined): void {
    this.addContent(session, content);
    if (kind === 'call') {
      for (const { text, secrets } of findInputSecrets(content)) this.redactor.addTextSecrets(text, secrets);
      // A hook that fails can print a part of the input.
      for (const { message } of knownCall?.faults ?? []) this.addWholeText(session, message);
    } else if (kind === 'result') {
      const call = knownCall ?? this.findCall(session, callId);
      const output = call && describeSecretOutput(this.peekExecutedInput(call), call.tool);
      if (output) this.redactor.addTextSecrets(String(content), findResultSecrets(String(content), output));
    }
  }

  /** Registers the keys and strings of the parsed JSON `content`, which was read from `session`. */
  private addContent(session: Session, content: unknown): void {
    const secrets = this.getIndexedSecrets(session);
    if (secrets?.size === 0) return;
    const texts = listJsonTexts(content);
    const screenedInput = this.redactor.findScreenedInput(content);
    if (secrets && screenedInput)
      this.redactor.addKnownSecrets([...texts, ...screenedInput.decodedTexts].flatMap((text) => secrets.findAll(text)));
    else for (const text of texts) if (this.addPendingText(session, text)) this.origins.addText(session, text);
  }

  private addWholeText(session: Session, text = ''): void {
    if (this.addPendingText(session, text)) this.origins.addWholeText(session, text);
  }

  /** Returns true if `text` must wait until `session` is indexed. Otherwise its secrets are added to the redactor. */
  private addPendingText(session: Session, text: string): boolean {
    if (text.length < 8) return false;
    const secrets = this.getIndexedSecrets(session);
    if (secrets) {
      if (secrets.size > 0) this.redactor.addKnownSecrets(findOccurringSecrets(text, secrets));
      return false;
    }
    this.pendingTexts.getOrInsertComputed(session, () => new Set()).add(text);
    this.version++;
    return true;
  }

  private addSnapshotTexts({ sessions, notices }: SecretSnapshot): void {
    this.pendingSnapshot = undefined;
    for (const session of sessions) {
      // A title is printed with its whitespace collapsed.
      for (const title of [session.title, session.firstPrompt])
        for (const text of new Set([title, title?.replace(/\s+/g, ' ').trim()])) this.addWholeText(session, text);
    }
    // A hook can repeat one text in thousands of sessions, and any of them can mark a word in it.
    const sessionsByText = new Map<string, Set<Session>>();
    for (const { failure, command, context } of notices) {
      for (const text of [failure?.message, command])
        if (text) sessionsByText.getOrInsertComputed(text, () => new Set()).add(context.session);
    }
    for (const [text, textSessions] of sessionsByText) {
      const candidates = listSecretCandidates(text);
      if (candidates.length === 0) continue;
      for (const session of textSessions)
        if (this.addPendingText(session, text)) this.origins.addCandidates(session, candidates);
    }
    this.addFailureMessages(notices);
  }

  /** Registers each path and phrase in the failure messages of `notices` for the session in which it last occurred. */
  private addFailureMessages(notices: readonly Notice[]): void {
    const [visitedMessages, visitedContainers] = [new Set<string>(), new Set<string>()];
    for (const { failure, context } of notices
      .filter(({ failure }) => failure?.message)
      .sort(compareByTime)
      .reverse()) {
      const message = failure?.message as string;
      if (visitedMessages.has(message)) continue;
      visitedMessages.add(message);
      const containers = listSecretContainers(message).filter((container) => !visitedContainers.has(container));
      for (const container of containers) visitedContainers.add(container);
      if (this.addPendingText(context.session, message)) this.origins.addContainers(context.session, containers);
    }
  }

  /** Returns the secrets that the files of `session` mark, or undefined if it has changed since it was indexed. */
  private getIndexedSecrets(session: Session): SecretSet | undefined {
    const index = this.sessionIndexes.get(session);
    return index && index.size === getSessionSize(session) ? index.secrets : undefined;
  }

  /** Indexes `sessions`, and returns the secrets that occur in their `pendingTexts`. */
  private indexSessions(sessions: Session[]): string[] {
    if (sessions.length === 0) return [];
    for (const { files } of sessions) this.indexQueue.addFiles(files, { isRequired: true });
    this.indexQueue.startWorkers();
    return sessions.flatMap((session) => this.indexSession(session));
  }

  private indexSession(session: Session): string[] {
    const texts = this.pendingTexts.get(session) ?? [];
    this.pendingTexts.delete(session);
    const secrets = new SecretSet();
    for (const file of session.files) {
      const fileSecrets = file.isTelemetryOnly ? this.indexTelemetryCalls(session).secrets : this.getFileSecrets(file);
      for (const secret of fileSecrets) secrets.add(secret);
    }
    this.sessionIndexes.set(session, { secrets, size: getSessionSize(session) });
    return secrets.size === 0 ? [] : [...texts].flatMap((text) => findOccurringSecrets(text, secrets));
  }

  private getFileSecrets(file: TranscriptFile): string[] {
    const sizeBytes = getFileSize(file);
    const previous = this.fileIndexes.get(file);
    if (previous?.sizeBytes === sizeBytes) return previous.secrets;
    // A file that has shrunk was rewritten.
    const index = previous && ((previous.sizeBytes < sizeBytes && previous.index) || new FileSecretIndex());
    if (index) this.evidence.readFile(file, (readBytes) => index.indexFile(readBytes));
    const { secrets, inputs } = index
      ? { secrets: index.secrets, inputs: undefined }
      : this.indexQueue.takeResult(file);
    if (inputs) this.screenedInputs.addInputs(file, inputs);
    this.fileIndexes.set(file, { secrets, sizeBytes, index });
    return secrets;
  }

  private findCall(session: Session, callId = ''): Call | undefined {
    const callsById = this.callsBySession.getOrInsertComputed(session, () => new Map());
    if (!callsById.has(callId)) for (const call of session.calls) callsById.set(call.id, call);
    return callsById.get(callId);
  }

  /** Indexes the inputs of the calls in `session`, since one telemetry file can contain thousands of sessions. */
  private indexTelemetryCalls(session: Session): FileSecretIndex {
    const { index, calls } = this.telemetryIndexes.getOrInsertComputed(session, () => ({
      index: new FileSecretIndex(),
      calls: new Set(),
    }));
    const newCalls = calls.size === session.calls.length ? [] : session.calls.filter((call) => !calls.has(call));
    for (const call of newCalls) calls.add(call);
    index.indexPassages(
      newCalls.map((call) => ({ kind: 'call', content: this.peekExecutedInput(call), callId: call.id })),
    );
    return index;
  }

  private peekExecutedInput(call: Call): unknown {
    return this.evidence.peekUpdatedInput(call)?.input ?? this.evidence.peekInput(call);
  }
}
