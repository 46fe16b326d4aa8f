import { hashText } from '../../transcript/hash.ts';
import type { Call, Context, Session } from '../model.ts';
import { HashTable } from './hash-table.ts';

/**
 * An index of calls by id. An id is unique only within a session (with some gateways, only within a turn), and a fork
 * repeats it in another session. Nearly every id occurs once, so only repeated ids use the costlier composite keys.
 */
export class CallIndex {
  /** Calls by the hash of their id. The value is null if the hash has occurred more than once. */
  private readonly callsByIdHash = new HashTable<Call | null>();
  private readonly callsByCompositeKey = new Map<string, Call>();

  /** Adds `call` if the hash of its id is new. Returns whether it was added. */
  addIfNew(call: Call): boolean {
    const hash = hashText(call.id);
    if (this.callsByIdHash.get(hash) !== undefined) return false;
    this.callsByIdHash.set(hash, call);
    return true;
  }

  /** Returns the latest call with `id` in `session`. */
  findInSession(id: string, session: Session): Call | undefined {
    const call = this.callsByIdHash.get(hashText(id));
    if (call === null) return this.callsByCompositeKey.get(`session\0${session.id}\0${id}`);
    return call?.id === id && call.context.session === session ? call : undefined;
  }

  /**
   * Returns the latest call with `id` of the agent in `context`, or else of its session. Progress copies interleave the
   * calls of several agents, which can use the same id at the same time.
   */
  findInContext(id: string, { session, agent, isHeadless }: Context): Call | undefined {
    const call = this.findInSession(id, session);
    if (!call || call.context.agent === agent || isHeadless || call.context.isHeadless) return call;
    return this.callsByCompositeKey.get(createAgentKey(id, session, agent)) ?? call;
  }

  /** Returns the call with `id` in any session, if there is exactly one. */
  findUnique(id: string): Call | undefined {
    const call = this.callsByIdHash.get(hashText(id));
    return call?.id === id ? call : undefined;
  }

  /** Returns the call, in any session, of which the `tool_use` record with `id`, `uuid` and `time` is a copy. */
  findOriginal(id: string, uuid: number, time: number): Call | undefined {
    const call = this.callsByIdHash.get(hashText(id));
    if (call === null) return this.callsByCompositeKey.get(createRecordKey(id, uuid, time));
    return call?.id === id && call.hasCallRecord && (uuid ? call.uuid === uuid : call.time === time) ? call : undefined;
  }

  /** Maps the id of `call` to `call` in `session`. Must be called before the call's context changes to `session`. */
  set(call: Call, session: Session): void {
    const hash = hashText(call.id);
    const existingCall = this.callsByIdHash.get(hash);
    if (existingCall === undefined) this.callsByIdHash.set(hash, call);
    else if (existingCall !== call || call.context.session !== session) {
      this.callsByIdHash.set(hash, null);
      if (existingCall) this.setCompositeKeys(existingCall, existingCall.context.session);
      this.setCompositeKeys(call, session);
    }
  }

  private setCompositeKeys(call: Call, session: Session): void {
    this.callsByCompositeKey.set(`session\0${session.id}\0${call.id}`, call);
    if (!call.hasCallRecord) return;
    this.callsByCompositeKey.set(createAgentKey(call.id, session, call.context.agent), call);
    this.callsByCompositeKey.set(createRecordKey(call.id, call.uuid, call.time), call);
  }
}

function createAgentKey(id: string, session: Session, agent: string | undefined): string {
  return `agent\0${session.id}\0${agent}\0${id}`;
}

function createRecordKey(id: string, uuid: number, time: number): string {
  // A short id such as `call_0` repeats often enough for uuid hashes to collide, so its key includes `time`.
  return `record\0${uuid}\0${uuid && id.length > 16 ? '' : time}\0${id}`;
}
