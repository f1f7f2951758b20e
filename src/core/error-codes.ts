/** The engine's values of `extensions.code`. An application may add its own. */
export const errorCodes = {
  UNAUTHENTICATED: 'The token is missing, invalid or expired.',
  FORBIDDEN: 'The caller may not do this.',
  NOT_FOUND: 'What the operation names does not exist.',
  BAD_USER_INPUT: 'An argument is not acceptable; `extensions.field` names it.',
  CONFLICT: 'A stale edit or delete; `extensions.currentRevision` says where the row is now.',
  IDEMPOTENCY_KEY_REUSED: 'The same key came with another request.',
  IDEMPOTENCY_KEY_IN_USE: 'The first request with this key is still running; try again.',
  RUN_ERASED: 'The run has ended, and its result has been erased or is past its retention.',
  RUN_IN_USE: "A run's data is still needed, so nothing was erased.",
  UPSTREAM_BUSY: 'No slot for the upstream came free in time; nothing was sent.',
  UPSTREAM_UNAVAILABLE: 'Breaker open, no connection, or a read that failed; nothing was changed.',
  DATABASE_BUSY: 'No connection or lock in time; nothing was changed.',
  OUTCOME_UNKNOWN: 'A write or a commit was sent and no answer came; it may have happened.',
  OVERLOADED:
    'Too many are waiting, so the request or this field did nothing; try again after `retryAfterMs`.',
  BAD_REQUEST: 'The HTTP request is not one that GraphQL over HTTP allows.',
  GRAPHQL_PARSE_FAILED: 'The document has a syntax error.',
  GRAPHQL_VALIDATION_FAILED: 'The document does not fit the schema.',
  OPERATION_RESOLUTION_FAILURE: 'The document has no operation of that name, or several and none was named.',
  PERSISTED_QUERY_NOT_FOUND: 'No document is known by this hash; send it in full.',
  PERSISTED_QUERY_NOT_IN_LIST: 'The operation is not on the allow-list.',
  INTERNAL_SERVER_ERROR: 'Any other failure; `extensions.requestId` finds it in the logs.',
} as const;

export type ErrorCode = keyof typeof errorCodes;
