export type { Cause } from './calls/failure.js';
export type { Basis, Outcome, Verdict } from './calls/model.js';
export { type Listing, type ListOptions, listCalls } from './list-calls.js';
export type { CallJson, EvidenceJson, FaultJson } from './render/call-json.js';
export type { CoverageJson } from './render/coverage-json.js';
