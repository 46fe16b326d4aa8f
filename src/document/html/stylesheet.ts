/** The report's CSS. Printing always uses the light colour scheme, and no information is conveyed by colour alone. */
export const REPORT_STYLESHEET = `
:root { color-scheme: light; --page: #fff; --ink: #1b1f24; --soft: #57606a; --rule: #d5dae0; --well: #f4f6f8;
  --link: #0a58ca; --red: #b3261e; --amber: #8a5a00; --teal: #0b6b74; --violet: #6b3fb5; --grey: #6e7781; }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #12161b; --ink: #e4e8ec; --soft: #9ba6b1; --rule: #333b44; --well: #1c222a;
    --link: #7db4ff; --red: #ff8f85; --amber: #e8b75a; --teal: #62ccd6; --violet: #c0a2f7; --grey: #8893a0; }
}
.plain, .dim, .strong { --tone: var(--grey); }
.bad { --tone: var(--red); }
.warning { --tone: var(--amber); }
.accent, .good { --tone: var(--teal); }
.unsure { --tone: var(--violet); }
* { box-sizing: border-box; }
body { max-width: 68rem; margin: 0 auto; padding: 2.5rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.9em; line-height: 1.2; }
h2 { margin: 2.2em 0 .7em; padding-bottom: .25em; border-bottom: 1px solid var(--rule); font-size: 1.3em; }
h3 { margin: 1.6em 0 .6em; font-size: 1.08em; }
p, ul { margin: .6em 0; }
nav { display: flex; flex-wrap: wrap; gap: .2em 1.2em; margin-top: 1em; font-size: .92em; }
a { color: var(--link); }
p.bad, p.strong, p.warning, p.good { font-weight: 600; }
.caption { margin: .7em 0 .2em; font-size: .92em; }
ins, del { text-decoration: none; color: var(--tone); }
.note, p.dim { color: var(--soft); font-size: .92em; }
code { font: .88em/1.45 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; white-space: pre-wrap; unicode-bidi: isolate; }
pre { margin: .5em 0; padding: .55em .8em; border-radius: 4px; background: var(--well); white-space: pre-wrap; overflow: hidden; }
.tag { color: var(--tone); }
.figures { display: flex; flex-wrap: wrap; gap: .6em; margin: 1.2em 0; }
.figures p { font-weight: 400; flex: 1 1 6em; font-size: 1em; margin: 0; padding: .5em .8em; border: 1px solid var(--rule); border-radius: 6px; color: var(--soft); }
.figures b { display: block; color: var(--tone); font-size: 1.7em; line-height: 1.2; white-space: nowrap; }
figure { margin: 1em 0; overflow-x: auto; }
svg { display: block; width: 100%; min-width: 42em; }
svg text { fill: var(--ink); font-size: 12px; }
svg path { stroke: var(--rule); fill: none; }
svg rect { fill: var(--tone); shape-rendering: crispEdges; }
article { margin: 1em 0; padding: .6em 1em; border: 1px solid var(--rule); border-left: 4px solid var(--tone); border-radius: 6px; }
article > :first-child { margin: 0; font-size: 1em; font-weight: 600; }
dl { display: grid; grid-template-columns: 7.5em minmax(0, 1fr); gap: .15em 1em; margin: .5em 0; font-size: .92em; }
dt { color: var(--soft); }
dd { margin: 0; overflow: hidden; }
.table { margin: .8em 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: .9em; }
table:has(th.wide) { width: 100%; }
th, td { min-width: 8.5em; padding: .35em 1.2em .35em 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top; }
td { overflow: hidden; overflow-wrap: break-word; }
td code { overflow-wrap: anywhere; }
th { color: var(--soft); font-weight: 600; overflow-wrap: normal; }
.number, .tight { min-width: 0; white-space: nowrap; font-variant-numeric: tabular-nums; }
.tight code { white-space: pre; }
.number { text-align: right; }
.wide { width: 36%; min-width: 14em; }
#incidents article .wide { width: 76%; }
#incidents article .tight { white-space: nowrap; }
summary { padding: .15em 0; color: var(--link); cursor: pointer; }
#summary > h2 { display: none; }
#summary > p.strong { margin-top: 1.2em; font-size: 1.1em; }
#summary li { margin: .3em 0; }
#summary dl { font-size: 1em; }
#summary article dl { grid-template-columns: 5.5em minmax(0, 1fr); margin-bottom: 0; }
@page { margin: 16mm 14mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt sans-serif; } }
@page :first { margin-block: 11mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 9.5pt; print-color-adjust: exact; }
  nav { display: none; }
  h1 { font-size: 1.5em; }
  #summary { break-after: page; font-size: 8pt; line-height: 1.3; }
  #summary > p.strong { margin-top: .6em; }
  #summary h3 { margin: 1em 0 .3em; font-size: 1.15em; }
  #summary :is(article, .figures) { margin: .5em 0; }
  #summary :is(article, .figures p) { padding: .35em .7em; }
  #summary :is(ul, dl, section > p) { margin-block: .25em 0; }
  #summary ul { padding-left: 1.3em; }
  #summary + section > h2 { margin-top: 0; }
  h2, h3, h4, summary { break-after: avoid; }
  article, figure, tr, .figures { break-inside: avoid; }
  .table { overflow: visible; }
  th, td, .wide { min-width: 8.5em; padding-right: .8em; }
  .number, .tight { min-width: 0; }
  .tight { white-space: normal; overflow-wrap: normal; }
  summary { color: var(--soft); }
  details:not([open]) summary::after { content: " are not printed. Open them on screen first, or see the file."; }
}
`;
