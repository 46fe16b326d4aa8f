import type { Command, Pipeline, SyntaxNode } from 'unbash';
import { getLineNumber } from '../source-text.ts';
import {
  classifyCommandOutput,
  findAssignedDecision,
  type OutputStream,
  resolveOutputStream,
} from './command-output.ts';
import { getCommandWords, type ShellSource } from './shell-source.ts';

/** A deny decision that a hook prints without then exiting with a code that blocks the call. */
export interface PrintedDecision {
  file?: string;
  line: number;
  /** The source text of the JSON object. */
  text: string;
  isOnStderr?: boolean;
  /** A statement that also writes to stdout whenever the decision is printed. */
  extraOutput?: { line: number; text: string };
}

/** The output up to a point in the script. A state of undefined means that the point is unreachable. */
interface OutputState {
  /** A command that has written to stdout. It is set only if every path to this point has one. */
  writer?: Command;
  /** The decisions that some path to this point has printed. */
  decisions: ReadonlyMap<Command, { text: string; stream: OutputStream; writer?: Command }>;
}

/** The states after a node, by its exit status. */
interface Outcome {
  success?: OutputState;
  failure?: OutputState;
}

interface TraceContext {
  stream: OutputStream;
  /** Receive the states at `exit` in a subshell, at `return`, and at `break` or `continue`. */
  exitStates?: OutputState[];
  returnStates?: OutputState[];
  loopStates?: OutputState[];
}

const MAX_STEP_COUNT = 20_000;
const MAX_DECISION_COUNT = 64;
/** Matches code that redirects the shell's own descriptors or replaces its exit code. */
const UNTRACEABLE_PATTERN = /\bexec +[\d&]?>|\btrap .{0,200}\bexit 2/;
const PASS_THROUGH_PATTERN = /^(?:head|tail|tee|cat)$/;

function mergeStates(...states: (OutputState | undefined)[]): OutputState | undefined {
  const reachableStates = [...new Set(states)].filter((state) => state !== undefined);
  if (reachableStates.length <= 1) return reachableStates[0];
  const decisions = new Map(reachableStates[0]?.decisions);
  for (const state of reachableStates)
    for (const [command, decision] of state.decisions)
      if (!decisions.has(command) || !decision.writer) decisions.set(command, decision);
  return { writer: reachableStates.every(({ writer }) => writer) ? reachableStates[0]?.writer : undefined, decisions };
}

const mergeOutcome = ({ success, failure }: Outcome) => mergeStates(success, failure);
const createOutcome = (state: OutputState | undefined): Outcome => ({ success: state, failure: state });

const addWriter = (state: OutputState, writer: Command): OutputState => ({
  writer: state.writer ?? writer,
  decisions: new Map([...state.decisions].map(([key, value]) => [key, { ...value, writer: value.writer ?? writer }])),
});

/**
 * Follows the control flow of `source` and returns the deny decisions on which a denial depends. If `failsClosed` is
 * true, every exit code other than 0 blocks the call.
 */
export function traceShellOutput({ file, text, script }: ShellSource, failsClosed: boolean): PrintedDecision[] {
  if (UNTRACEABLE_PATTERN.test(text)) return [];
  const functionBodies = new Map<string, SyntaxNode>();
  const activeFunctions = new Set<string>();
  const finalStates: OutputState[] = [];
  const enforcedDecisions = new Set<Command>();
  const decisionByVariable = new Map<string, string>();
  let stepCount = 0;

  function traceNode(node: SyntaxNode, state: OutputState | undefined, context: TraceContext): Outcome {
    if (!state || ++stepCount > MAX_STEP_COUNT) return {};
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.reduce(
          (outcome, child) => traceNode(child, mergeOutcome(outcome), context),
          createOutcome(state),
        );
      case 'Statement':
        return node.background ? createOutcome(state) : traceNode(node.command, state, context);
      case 'BraceGroup':
        return traceNode(node.body, state, context);
      case 'Subshell':
        return traceSubshell(node.body, state, context);
      case 'Redirected':
        return traceNode(node.command, state, {
          ...context,
          stream: resolveOutputStream(node.redirects, context.stream),
        });
      case 'Function':
        functionBodies.set(node.name.value, node.body);
        return createOutcome(state);
      case 'AndOr':
        return node.commands.reduce<Outcome>(
          ({ success, failure }, child, index) => {
            const isFallback = node.operators[index - 1] === '||';
            const outcome = traceNode(child, isFallback ? failure : success, context);
            return isFallback
              ? { ...outcome, success: mergeStates(success, outcome.success) }
              : { ...outcome, failure: mergeStates(failure, outcome.failure) };
          },
          { success: state },
        );
      case 'If': {
        let remainingState: OutputState | undefined = state;
        const branchStates = [node, ...node.elif].map((branch) => {
          const { success, failure } = traceNode(branch.clause, remainingState, context);
          remainingState = failure;
          return mergeOutcome(traceNode(branch.then, success, context));
        });
        const elseState = node.else ? mergeOutcome(traceNode(node.else, remainingState, context)) : remainingState;
        return createOutcome(mergeStates(...branchStates, elseState));
      }
      case 'Case': {
        const itemStates = node.items.map(({ body }) => mergeOutcome(traceNode(body, state, context)));
        const hasDefault = node.items.some(({ pattern }) => pattern.some((word) => word.text === '*'));
        return createOutcome(mergeStates(...itemStates, hasDefault ? undefined : state));
      }
      case 'For':
      case 'ArithmeticFor':
      case 'While': {
        const loopStates: OutputState[] = [];
        const bodyState = mergeOutcome(traceNode(node.body, state, { ...context, loopStates }));
        return createOutcome(mergeStates(state, bodyState, ...loopStates));
      }
      case 'Pipeline': {
        const { success, failure } = tracePipeline(node, state, context);
        const isNegated = node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;
        return isNegated ? { success: failure, failure: success } : { success, failure };
      }
      case 'Command':
        return traceCommand(node, state, context);
      default:
        return createOutcome(state);
    }
  }

  function traceSubshell(node: SyntaxNode, state: OutputState, { stream }: TraceContext): Outcome {
    const exitStates: OutputState[] = [];
    const { success, failure } = traceNode(node, state, { stream, exitStates, returnStates: exitStates });
    return { success: mergeStates(success, ...exitStates), failure: mergeStates(failure, ...exitStates) };
  }

  function tracePipeline({ commands }: Pipeline, state: OutputState, context: TraceContext): Outcome {
    let { stream } = context;
    for (const [index, stage] of [...commands.entries()].reverse()) {
      if (commands.length === 1) return traceNode(stage, state, context);
      if (index === 0 || stage.type !== 'Command' || !PASS_THROUGH_PATTERN.test(getCommandWords(stage)[0] ?? '')) {
        const outcome = traceSubshell(stage, state, { stream });
        return index === commands.length - 1 || /\bpipefail\b/.test(text)
          ? outcome
          : createOutcome(mergeOutcome(outcome));
      }
      stream = resolveOutputStream(stage.redirects, stream);
    }
    return createOutcome(state);
  }

  /** Records the variables that `command` sets to a deny decision. A variable with several assignments is skipped. */
  function recordDecisionVariables({ prefix, args }: Command): void {
    for (const node of [...prefix, ...args]) {
      if (node.type !== 'Assignment' || decisionByVariable.size >= MAX_DECISION_COUNT) continue;
      const decisionText = findAssignedDecision(node);
      if (decisionText && text.match(new RegExp(String.raw`\b${RegExp.escape(node.name)}\+?=`, 'g'))?.length === 1)
        decisionByVariable.set(node.name, decisionText);
    }
  }

  function traceCommand(command: Command, state: OutputState, context: TraceContext): Outcome {
    recordDecisionVariables(command);
    const [program = '', ...args] = getCommandWords(command);
    const stream = resolveOutputStream(command.redirects, context.stream);
    if (/^(?:exit|exec|return|break|continue)$/.test(program)) {
      if (program === 'exec' && args.length === 0) return createOutcome(state);
      const cannotBlock = args[0] === '0' || (!failsClosed && args[0] === '1') || (args.length === 0 && !failsClosed);
      if (!cannotBlock && (program !== 'return' || args[0] !== '1'))
        for (const decision of state.decisions.keys()) enforcedDecisions.add(decision);
      if (program === 'return') context.returnStates?.push(state);
      else if (program === 'break' || program === 'continue') context.loopStates?.push(state);
      else (context.exitStates ?? finalStates).push(state);
      return {};
    }
    const functionBody = functionBodies.get(program);
    if (functionBody) {
      if (activeFunctions.has(program)) return createOutcome(state);
      const returnStates: OutputState[] = [];
      activeFunctions.add(program);
      const { success, failure } = traceNode(functionBody, state, { ...context, stream, returnStates });
      activeFunctions.delete(program);
      return { success: mergeStates(success, ...returnStates), failure: mergeStates(failure, ...returnStates) };
    }
    // A variable that is printed on stderr may be a log of a decision that another command prints on stdout.
    const output =
      stream === 'other'
        ? undefined
        : classifyCommandOutput(command, stream === 'stdout' ? decisionByVariable : undefined);
    if (output?.kind === 'decision' && state.decisions.size < MAX_DECISION_COUNT) {
      const decision = { text: output.text, stream, writer: state.writer };
      return { success: { ...state, decisions: new Map(state.decisions).set(command, decision) } };
    }
    if (output?.kind !== 'text' || stream !== 'stdout') return createOutcome(state);
    const nextState = addWriter(state, command);
    if (program === 'echo' || program === 'printf') return { success: nextState };
    return {
      success: output.on === 'failure' ? state : nextState,
      failure: output.on === 'success' ? state : nextState,
    };
  }

  const endState = mergeOutcome(traceNode(script, { decisions: new Map() }, { stream: 'stdout' }));
  if (stepCount > MAX_STEP_COUNT) return [];
  // A function that prints a decision can be called with and without earlier output, so each exit is kept separate.
  const decisions = new Map(
    [...finalStates, endState]
      .flatMap((state) => [...(state?.decisions ?? [])])
      .filter(([command]) => !enforcedDecisions.has(command))
      .sort(([, a], [, b]) => Number(Boolean(a.writer)) - Number(Boolean(b.writer))),
  );
  return [...decisions].slice(0, MAX_DECISION_COUNT).map(([command, { text: decisionText, stream, writer }]) => ({
    file,
    line: getLineNumber(text, command.pos),
    text: decisionText,
    isOnStderr: stream === 'stderr',
    extraOutput: writer && { line: getLineNumber(text, writer.pos), text: getCommandWords(writer)[0] ?? '' },
  }));
}
