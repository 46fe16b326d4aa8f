import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  forEachChild,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import {
  type CommandLine,
  type ControlOperator,
  resolveShellPath,
  type ShellOptions,
  type SimpleCommand,
  UNKNOWN_EXPANSION,
} from './command.ts';
import {
  createArrayValue,
  createFieldValue,
  type ExpandedValue,
  type Expander,
  expandParts,
  expandToFields,
  expandWord,
  POSITIONAL_PARAMETERS,
} from './expand.ts';
import { listInnerCommands } from './inner-commands.ts';
import { unwrapLauncher } from './launchers.ts';
import { stripWrappers } from './wrappers.ts';

/** The maximum length of the command line, and of any word after expansion. */
const MAX_INPUT_LENGTH = 256 * 1024;
/** The limit on all characters parsed and expanded for one line. Variables and loops can multiply a short input. */
const MAX_PROCESSED_CHAR_COUNT = 8 * MAX_INPUT_LENGTH;
const MAX_COMMAND_COUNT = 5000;
/** The maximum number of words in one command. */
const MAX_WORD_COUNT = 2000;
const MAX_REDIRECT_COUNT = 64;
/** The maximum nesting depth of shells and substitutions. The parser has a separate limit of 256 for blocks. */
const MAX_NESTING_DEPTH = 12;
const MAX_UNROLLED_ITERATION_COUNT = 16;
const MAX_VARIABLE_COUNT = 256;

/** The state that a subshell copies, so that changes in the subshell do not affect the parent shell. */
interface ShellState {
  variables: Map<string, ExpandedValue | undefined>;
  /** Whether another shell may refer to `variables`, which must then be copied before a write. */
  sharesVariables: boolean;
  env: SimpleCommand['env'];
  directory: string;
  mayHaveCustomPath: boolean;
}

/** The properties that a command inherits from its enclosing syntax. */
interface SyntaxContext extends Pick<SimpleCommand, 'pipedFrom' | 'redirects' | 'stdin' | 'parent'> {
  precedingOperator?: ControlOperator;
  isConditional: boolean;
  isInSubstitution: boolean;
  isRemote: boolean;
  shell: ShellState;
  depth: number;
  isInLoop: boolean;
  /** The source code that node positions refer to. */
  source: string;
  /** The source text of the pipeline or command that is being visited. */
  text?: string;
}

interface ShellFunction {
  body: SyntaxNode;
  /** The context of the definition. */
  context: SyntaxContext;
  wasCalled: boolean;
  /** Whether the body is being visited. A recursive call is not followed. */
  isActive: boolean;
}

/** Returns every command that the Bash command line `line` would run. Nothing is executed. */
export function parseShell(line: string, options: ShellOptions = {}): CommandLine {
  return new CommandLineParser(options).parseCommandLine(line);
}

/** Returns every command that the argument vector `words` would run when it is executed without a shell. */
export function parseArgv(words: string[], options: ShellOptions = {}): CommandLine {
  return new CommandLineParser(options).parseCommandLine(words);
}

const EMPTY_ENV: SimpleCommand['env'] = {};

function createShellState(fields: Partial<ShellState> = {}): ShellState {
  const {
    variables = new Map(),
    sharesVariables = false,
    env = EMPTY_ENV,
    directory = '',
    mayHaveCustomPath = false,
  } = fields;
  return { variables, sharesVariables, env, directory, mayHaveCustomPath };
}

function createSubshellContext(context: SyntaxContext): SyntaxContext {
  context.shell.sharesVariables = true;
  return { ...context, shell: createShellState(context.shell) };
}

function getWritableVariables(shell: ShellState): ShellState['variables'] {
  if (shell.sharesVariables) shell.variables = new Map(shell.variables);
  shell.sharesVariables = false;
  return shell.variables;
}

const mergeEnv = (env: SimpleCommand['env'], overrides: SimpleCommand['env'] | undefined): SimpleCommand['env'] =>
  overrides ? { ...env, ...overrides } : env;

class CommandLineParser {
  private readonly commandLine: CommandLine = { commands: [] };
  private readonly functionsByName = new Map<string, ShellFunction>();
  private processedCharCount = 0;
  private readonly options: ShellOptions;

  constructor(options: ShellOptions) {
    this.options = options;
  }

  parseCommandLine(code: string | string[]): CommandLine {
    // Every key is initialized here, so that all copies of the context share one V8 hidden class.
    const initialContext: SyntaxContext = {
      shell: createShellState(),
      redirects: [],
      depth: 0,
      source: '',
      isConditional: false,
      isInSubstitution: false,
      isRemote: false,
      isInLoop: false,
      precedingOperator: undefined,
      pipedFrom: undefined,
      stdin: undefined,
      parent: undefined,
      text: undefined,
    };
    try {
      this.visitCode(code, initialContext);
      // A function with no visible call may still run, for example from `trap` or `xargs`.
      for (const { body, context, wasCalled } of this.options.resolvesIndirectCommands
        ? this.functionsByName.values()
        : [])
        if (!wasCalled) this.visitNode(body, createSubshellContext(context));
    } catch (error) {
      // The parser overflows the stack on input with thousands of unclosed brackets.
      if (!(error instanceof RangeError)) throw error;
      this.commandLine.parseError = 'too-deep';
    }
    return this.commandLine;
  }

  private visitCode(code: string | string[], context: SyntaxContext): void {
    if (context.depth > MAX_NESTING_DEPTH) this.commandLine.parseError = 'too-deep';
    else if (typeof code !== 'string') this.addCommand([...code], undefined, [], context);
    else if (this.consumeBudget(code.length)) {
      const source = code.replaceAll('\r\n', '\n');
      this.visitNode(parse(source), { ...context, source, text: undefined });
    }
  }

  /** Adds `charCount` to the processed total. Returns false and sets `parseError` if a size limit is exceeded. */
  private consumeBudget(charCount: number): boolean {
    this.processedCharCount += charCount;
    const isWithinBudget =
      charCount <= MAX_INPUT_LENGTH &&
      this.processedCharCount <= MAX_PROCESSED_CHAR_COUNT &&
      this.commandLine.commands.length < MAX_COMMAND_COUNT;
    if (!isWithinBudget) this.commandLine.parseError = 'too-long';
    return isWithinBudget;
  }

  /** Calls `visitNodes` and returns the commands that it added. */
  private collectCommands(visitNodes: () => void): SimpleCommand[] {
    const startIndex = this.commandLine.commands.length;
    visitNodes();
    return this.commandLine.commands.slice(startIndex);
  }

  private visitNode(node: SyntaxNode, context: SyntaxContext): void {
    if (!this.consumeBudget(1)) return;
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        if (node.type === 'Script' && node.errors?.length) this.commandLine.parseError ??= 'syntax';
        for (const [index, statement] of node.commands.entries()) {
          const source = (node.type === 'Script' && node.source) || context.source;
          this.visitNode(statement, {
            ...context,
            source,
            text: undefined,
            precedingOperator: index === 0 ? context.precedingOperator : ';',
          });
        }
        break;
      case 'AndOr':
        this.visitAndOr(node, context);
        break;
      case 'Pipeline': {
        const text = context.source.slice(node.pos, node.end);
        let stageContext: SyntaxContext = { ...context, text };
        for (const command of node.commands) {
          const stageCommands = this.collectCommands(() =>
            this.visitNode(command, node.commands.length > 1 ? createSubshellContext(stageContext) : stageContext),
          );
          const lastStageCommand = stageCommands.findLast((candidate) => candidate.parent === context.parent);
          stageContext = { ...context, text, precedingOperator: '|', pipedFrom: lastStageCommand, stdin: undefined };
        }
        break;
      }
      case 'Command':
        this.visitCommand(node, { ...context, text: context.text ?? context.source.slice(node.pos, node.end) });
        break;
      case 'Redirected':
        this.visitNode(node.command, this.applyRedirections(node.redirects, context));
        break;
      case 'TestCommand':
        this.addCommand(['[[', ...this.listTestWords(node, this.createExpander(context)), ']]'], undefined, [], {
          ...context,
          text: context.text ?? context.source.slice(node.pos, node.end),
        });
        break;
      case 'For':
        this.visitForLoop(node, { ...context, isConditional: true });
        break;
      case 'Function': {
        const bodyContext = { ...context, isConditional: true };
        this.functionsByName.set(node.name.value, {
          body: node.body,
          context: bodyContext,
          wasCalled: false,
          isActive: false,
        });
        if (!this.options.resolvesIndirectCommands) this.visitNode(node.body, createSubshellContext(bodyContext));
        break;
      }
      case 'If':
      case 'While':
      case 'Case':
      case 'Select':
      case 'ArithmeticFor':
        this.visitChildren(node, { ...context, isConditional: true });
        break;
      case 'Subshell':
        this.visitChildren(node, createSubshellContext(context));
        break;
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion': {
        if (context.depth >= MAX_NESTING_DEPTH) this.commandLine.parseError = 'too-deep';
        else
          this.visitChildren(node, {
            ...createSubshellContext(context),
            precedingOperator: undefined,
            pipedFrom: undefined,
            stdin: undefined,
            redirects: [],
            isInSubstitution: true,
            depth: context.depth + 1,
          });
        break;
      }
      default:
        this.visitChildren(node, context);
    }
  }

  private visitChildren(node: SyntaxNode, context: SyntaxContext): void {
    forEachChild(node, (child) => this.visitNode(child, context));
  }

  private visitAndOr({ commands, operators }: AndOr, context: SyntaxContext): void {
    let uncaughtCommands: SimpleCommand[] = [];
    for (const [index, command] of commands.entries()) {
      const precedingOperator = operators[index - 1];
      const operandCommands = this.collectCommands(() =>
        this.visitNode(command, precedingOperator ? { ...context, precedingOperator } : context),
      );
      if (precedingOperator === '||') {
        const fallbackCommands = operandCommands.filter(
          ({ isInSubstitution }) => isInSubstitution === context.isInSubstitution,
        );
        for (const uncaughtCommand of uncaughtCommands) uncaughtCommand.fallbackCommands ??= fallbackCommands;
        uncaughtCommands = [];
      }
      uncaughtCommands.push(...operandCommands);
    }
  }

  /** Visits the body of a `for` loop. A loop over a short word list is unrolled: its body is visited once per word. */
  private visitForLoop({ name, wordlist, body }: For, context: SyntaxContext): void {
    const words = wordlist?.flatMap((word) => expandToFields(word, this.createExpander(context))) ?? [];
    const isUnrolled = words.length > 0 && words.length <= (context.isInLoop ? 1 : MAX_UNROLLED_ITERATION_COUNT);
    for (const text of isUnrolled ? words : [undefined]) {
      this.setVariable(name.value, text === undefined ? text : createFieldValue(text), context.shell);
      this.visitNode(body, { ...context, isInLoop: true });
    }
  }

  private listTestWords(node: SyntaxNode, expander: Expander): string[] {
    if (node.type === 'Word') return [expandWord(node, expander).text];
    const words: string[] = node.type === 'TestUnary' ? [node.operator] : [];
    forEachChild(node, (child) => words.push(...this.listTestWords(child, expander)));
    return words;
  }

  private createExpander(context: SyntaxContext): Expander {
    const { variables: initialVariables = {}, keepsUnknownExpansions } = this.options;
    const { shell } = context;
    return {
      getVariable: (name) => {
        const { variables } = shell;
        const text = !context.isRemote && Object.hasOwn(initialVariables, name) ? initialVariables[name] : undefined;
        const value = variables.has(name) ? variables.get(name) : text === undefined ? text : { text, isKnown: true };
        return value && this.consumeBudget(value.text.length) ? value : undefined;
      },
      getPlaceholder: (sourceText) => (keepsUnknownExpansions ? sourceText : UNKNOWN_EXPANSION),
      visitNode: (part) => {
        const [command, ...otherCommands] = this.collectCommands(() => this.visitNode(part, context));
        const printsStdin = command?.words.length === 1 && command.words[0] === 'cat' && otherCommands.length === 0;
        return printsStdin && part.type === 'CommandExpansion' && this.options.resolvesIndirectCommands
          ? command.stdin?.trimEnd()
          : undefined;
      },
    };
  }

  private setVariable(name: string, value: ExpandedValue | undefined, shell: ShellState): void {
    if (shell.variables.size < MAX_VARIABLE_COUNT || shell.variables.has(name))
      getWritableVariables(shell).set(name, value);
    shell.mayHaveCustomPath ||= name === 'PATH';
  }

  private expandAssignment({ name, value, append, index }: Assignment, expander: Expander): ExpandedValue {
    if (value.type === 'Word' && !append && !index) return expandWord(value, expander);
    const existingElements = append ? expander.getVariable(name)?.elements : [];
    if (value.type === 'ArrayValue' && existingElements && !index)
      return createArrayValue([
        ...existingElements,
        ...value.elements.flatMap((word) => expandToFields(word, expander)),
      ]);
    expander.visitNode(value);
    return { text: expander.getPlaceholder('$_'), isKnown: false };
  }

  private applyRedirections(redirections: readonly Redirection[], context: SyntaxContext): SyntaxContext {
    if (redirections.length === 0) return context;
    const expander = this.createExpander(context);
    const innerContext = { ...context, redirects: [...context.redirects] };
    for (const redirection of redirections) {
      if (redirection.type === 'HereDoc') {
        const { parts, text } = redirection.body;
        innerContext.stdin = parts ? expandParts(parts, expander).text : text;
        continue;
      }
      const { operator, target } = redirection;
      const path = target ? expandWord(target, expander).text : '';
      if (operator === '<<<') innerContext.stdin = path;
      else if (innerContext.redirects.length >= MAX_REDIRECT_COUNT) this.commandLine.parseError = 'too-long';
      else if (!operator.endsWith('&') || !/^[\d-]*$/.test(path))
        innerContext.redirects.push({ operation: operator.includes('>') ? 'write' : 'read', path });
    }
    return innerContext;
  }

  private visitCommand(node: Command, outerContext: SyntaxContext): void {
    const expander = this.createExpander(outerContext);
    const assignedValues = new Map<string, ExpandedValue>();
    const words: string[] = [];
    const startIndex = this.commandLine.commands.length;
    for (const part of node.prefix)
      if (part.type === 'Assignment') assignedValues.set(part.name, this.expandAssignment(part, expander));
    for (const part of node.name ? [node.name, ...node.args] : []) {
      if (part.type === 'Word') for (const field of expandToFields(part, expander)) words.push(field);
      else {
        assignedValues.set(part.name, this.expandAssignment(part, expander));
        words.push(`${part.name}=${assignedValues.get(part.name)?.text}`);
      }
    }
    const context = this.applyRedirections(node.redirects, outerContext);
    const substitutions = this.commandLine.commands.slice(startIndex);
    const { shell } = context;
    const env =
      assignedValues.size > 0
        ? Object.fromEntries([...assignedValues].map(([name, { text }]) => [name, text]))
        : undefined;
    if (words.length === 0 || /^(?:export|local|declare|readonly|typeset)$/.test(words[0] ?? '')) {
      // After a conditional assignment, a variable that already had a value may have either the old or the new value.
      const isAmbiguous = (name: string) =>
        ((context.isConditional && !context.isInLoop) || context.precedingOperator === '||') &&
        expander.getVariable(name);
      for (const [name, value] of assignedValues) this.setVariable(name, isAmbiguous(name) ? undefined : value, shell);
      if (words[0] === 'export' && shell.variables.size < MAX_VARIABLE_COUNT) shell.env = mergeEnv(shell.env, env);
    } else if (words[0] === 'read' || words[0] === 'unset') {
      for (const name of words.slice(1)) this.setVariable(name, undefined, shell);
      // With an empty delimiter, `read` assigns its whole input.
      const readsWholeInput = words[0] === 'read' && words.at(-2) === '' && this.options.resolvesIndirectCommands;
      if (readsWholeInput && context.stdin)
        this.setVariable(words.at(-1) ?? '', createFieldValue(context.stdin), shell);
    } else if (words[0] === 'shift' || (words[0] === 'set' && /^(?:--$|[^-+])/.test(words[1] ?? '-'))) {
      const parameters =
        words[0] === 'set'
          ? words.slice(words[1] === '--' ? 2 : 1)
          : expander.getVariable(POSITIONAL_PARAMETERS)?.elements?.slice(Number(words[1] ?? 1));
      const isCertain = parameters && (!context.isConditional || context.isInLoop);
      this.setVariable(POSITIONAL_PARAMETERS, isCertain ? createArrayValue(parameters) : undefined, shell);
    }
    this.addCommand(words, env, substitutions, context);
    if (this.options.resolvesIndirectCommands) this.visitFunctionCall(words, env, context);
  }

  /** Visits the body of the function that `words` calls, if any, with the arguments and standard input of the call. */
  private visitFunctionCall(words: string[], env: SimpleCommand['env'] | undefined, context: SyntaxContext): void {
    const shellFunction = this.functionsByName.get(words[0] ?? '');
    if (!shellFunction || shellFunction.isActive) return;
    const bodyContext = createSubshellContext({ ...context, source: shellFunction.context.source, text: undefined });
    bodyContext.shell.env = mergeEnv(context.shell.env, env);
    getWritableVariables(bodyContext.shell).set(POSITIONAL_PARAMETERS, createArrayValue(words.slice(1)));
    shellFunction.wasCalled = true;
    shellFunction.isActive = true;
    const bodyCommands = this.collectCommands(() => this.visitNode(shellFunction.body, bodyContext));
    shellFunction.isActive = false;
    // The text of the call shows the values that the text of the body only refers to.
    for (const command of bodyCommands)
      if (/\$\{?[@*1-9]/.test(command.text)) command.text = context.text ?? command.text;
  }

  private addCommand(
    allWords: string[],
    assignedEnv: SimpleCommand['env'] | undefined,
    substitutions: SimpleCommand[],
    context: SyntaxContext,
  ): void {
    let charCount = 0;
    for (const word of allWords) charCount += word.length + 1;
    for (const { path } of context.redirects) charCount += path.length + 1;
    if (!this.consumeBudget(charCount)) return;
    if (allWords.length > MAX_WORD_COUNT) {
      this.commandLine.parseError = 'too-long';
      allWords.length = MAX_WORD_COUNT;
    }
    const { words, env: wrapperEnv, directory } = stripWrappers(allWords);
    const {
      shell,
      depth,
      precedingOperator,
      pipedFrom,
      redirects,
      stdin,
      isConditional,
      isInSubstitution,
      parent,
      isRemote,
    } = context;
    const env = mergeEnv(mergeEnv(shell.env, assignedEnv), wrapperEnv);
    const program = words[0] ?? '';
    const command: SimpleCommand = {
      precedingOperator,
      pipedFrom,
      redirects,
      stdin,
      isConditional,
      isInSubstitution,
      parent,
      isRemote,
      text: context.text ?? allWords.join(' '),
      words,
      wrapperWords: allWords.slice(0, Math.max(0, allWords.length - words.length)),
      env,
      directory: directory === undefined ? shell.directory : resolveShellPath(shell.directory, directory),
      substitutions,
      callsFunction: this.functionsByName.has(program),
      mayHaveCustomPath: shell.mayHaveCustomPath || 'PATH' in env,
    };
    if (this.options.resolvesIndirectCommands) unwrapLauncher(command);
    this.commandLine.commands.push(command);

    if (/^(?:cd|pushd|popd)$/.test(program)) {
      const { getVariable, getPlaceholder } = this.createExpander(context);
      const defaultTarget = program === 'cd' ? (getVariable('HOME')?.text ?? getPlaceholder('~')) : '-';
      const target = words.slice(1).find((word) => !/^-[-LPe]/.test(word)) ?? defaultTarget;
      const nextDirectory = target === '-' ? getPlaceholder('$OLDPWD') : resolveShellPath(shell.directory, target);
      if (this.consumeBudget(nextDirectory.length)) shell.directory = nextDirectory;
    }
    shell.mayHaveCustomPath ||= /^(?:\.|source|eval)$/.test(program);
    for (const { code, isRemote = false, isLoginShell = false, isFromStdin, parameters } of listInnerCommands(
      command,
    )) {
      const variables: ShellState['variables'] = new Map(
        Object.entries(env).map(([name, text]) => [name, createFieldValue(text)]),
      );
      if (parameters?.length) variables.set(POSITIONAL_PARAMETERS, createArrayValue(parameters));
      const childShell = createShellState(
        isRemote
          ? { mayHaveCustomPath: true }
          : {
              variables,
              env,
              directory: command.directory,
              mayHaveCustomPath: command.mayHaveCustomPath || isLoginShell,
            },
      );
      this.visitCode(code, {
        ...context,
        precedingOperator: undefined,
        stdin: isFromStdin ? undefined : stdin,
        pipedFrom: isFromStdin ? undefined : pipedFrom,
        redirects: [],
        parent: command,
        isRemote: isRemote || context.isRemote,
        depth: depth + 1,
        shell: program === 'eval' ? shell : childShell,
      });
    }
  }
}
