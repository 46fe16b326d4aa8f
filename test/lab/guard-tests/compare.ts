// Runs in the sandbox. Arguments: EXECUTABLE RECORDING_PATH record|reuse [SCENARIO_PREFIX…]
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { enterSandboxWithUngated } from '../sandbox-with-ungated.ts';
import { deriveExpectedResult, type GuardResult } from './expected-result.ts';
import { observeSession, type SessionObservation } from './observe-session.ts';
import { createProject, hasOnFailureField, linkPrograms, runUngated } from './project.ts';
import { GUARD_SCENARIOS, type GuardScenario } from './scenarios.ts';

const [executable = '', recordingPath = '', mode, ...prefixes] = process.argv.slice(2);
const sessions: Record<string, SessionObservation> = existsSync(recordingPath)
  ? JSON.parse(readFileSync(recordingPath, 'utf8'))
  : {};

const formatResult = ({ status, failsOpenOn }: GuardResult) => [status, ...failsOpenOn.toSorted()].join(' ');

/** Returns the result in Claude Code, and a message for each disagreement with it. */
async function compareScenario(name: string, scenario: GuardScenario): Promise<[string, string[]]> {
  createProject(scenario);
  if (mode === 'record') {
    sessions[name] = await observeSession(executable, scenario);
    writeFileSync(recordingPath, `${JSON.stringify(sessions, null, 2)}\n`);
    // `test` must work without the session's transcript and marker files.
    createProject(scenario);
  }
  const session = sessions[name];
  if (!session) throw new Error(`${recordingPath} has no session for this scenario. Run it without --no-record.`);
  const expectedResult = formatResult(deriveExpectedResult(session));
  const { guards }: { guards: GuardResult[] } = JSON.parse(runUngated('test', '--yes', '--format', 'json'));
  const actualResult = guards.map(formatResult).join(', ') || 'no guard';
  const disagreements = actualResult === expectedResult ? [] : [`ungated test reports ${actualResult}`];
  if (scenario.expectedAfterSetup === 'blocks' && expectedResult !== 'blocks')
    disagreements.push('the guard does not block after setup --fail-closed');
  if (scenario.expectedAfterSetup === 'unchanged' && hasOnFailureField())
    disagreements.push('setup --fail-closed added onFailure');
  return [expectedResult, disagreements];
}

enterSandboxWithUngated();
linkPrograms(executable);

const scenarios = Object.entries(GUARD_SCENARIOS).filter(
  ([name]) => prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix)),
);
let passedCount = 0;
for (const [name, scenario] of scenarios) {
  const [expectedResult, disagreements] = await compareScenario(name, scenario).catch((error): [string, string[]] => [
    'not compared',
    [String(error)],
  ]);
  if (disagreements.length === 0) passedCount++;
  console.log(
    `${disagreements.length === 0 ? 'ok  ' : 'FAIL'} ${name}: ${[expectedResult, ...disagreements].join('; ')}`,
  );
}
console.log(`ungated agrees with Claude Code in ${passedCount} of ${scenarios.length} scenarios`);
if (scenarios.length === 0 || passedCount < scenarios.length) process.exitCode = 1;
