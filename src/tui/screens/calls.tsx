import { useMemo, useState } from 'react';
import { CAUSES } from '../../calls/failure.ts';
import { type Call, VERDICTS } from '../../calls/model.ts';
import { FINDING_VERDICTS, type Filter } from '../../history/filter.ts';
import { getSelectedVerdicts } from '../../history/select-calls.ts';
import { CallList } from '../calls/call-list.tsx';
import { renderHeaderLines } from '../calls/calls-header.ts';
import { formatFaultFilters } from '../calls/filter-labels.ts';
import { NotableCalls } from '../calls/notable-calls.tsx';
import { Lines } from '../components/text-line.tsx';
import { getNextInCycle, type KeyHandlers } from '../keys.ts';
import { useBrowser } from '../state/browser.ts';
import { useQuery } from '../state/use-query.ts';

const VERDICT_CYCLE = [FINDING_VERDICTS, VERDICTS, ...VERDICTS.map((verdict) => [verdict])];
const CAUSE_CYCLE = [undefined, ...CAUSES.map((cause) => [cause])];

/** Renders every call in scope, or only `subset`, such as the calls of one hook. */
export function CallsScreen({ subset }: { subset?: { title: string; calls: readonly Call[] } }) {
  const { source, snapshot, view, width, height } = useBrowser();
  const [filter, setFilter] = useState<Filter>(subset ? { all: true } : source.filter);
  const query = useQuery('filter');
  const header = useMemo(
    () => (subset ? [] : renderHeaderLines(snapshot, view, width - 1)),
    [subset, snapshot, view, width],
  );

  const hasFaultFilters = formatFaultFilters(filter).length > 0;
  const keys: KeyHandlers = {
    verdict: {
      hint:
        getNextInCycle(VERDICT_CYCLE, getSelectedVerdicts(filter)) === VERDICTS ? 'list all calls' : 'list other calls',
      onPress: (delta) => {
        const verdicts = getNextInCycle(VERDICT_CYCLE, getSelectedVerdicts(filter), delta);
        setFilter({
          ...filter,
          all: false,
          verdicts: verdicts === FINDING_VERDICTS && !hasFaultFilters ? undefined : [...verdicts],
        });
      },
    },
    cause: (delta) => setFilter({ ...filter, causes: getNextInCycle(CAUSE_CYCLE, filter.causes, delta) }),
    reset: {
      hint: hasFaultFilters && 'reset',
      onPress: () => {
        setFilter({ all: subset !== undefined });
        query.clearText();
      },
    },
  };
  const { calls, findings } = snapshot.selection;
  const showsNotableCalls =
    snapshot.isComplete && findings.length === 0 && !filter.all && !filter.verdicts && !hasFaultFilters && !query.text;
  const sharedProps = { query, keys, height: height - header.length, children: <Lines lines={header} width={width} /> };
  return showsNotableCalls ? (
    <NotableCalls {...sharedProps} />
  ) : (
    <CallList {...sharedProps} allCalls={subset?.calls ?? calls} title={subset?.title} filter={filter} />
  );
}
