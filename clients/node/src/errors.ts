/** The API's error codes, to which a later daemon may add, and "data_loss" for an inexact rebuild. */
export type ErrorCode =
  | "aborted"
  | "canceled"
  | "data_loss"
  | "deadline_exceeded"
  | "internal"
  | "invalid_argument"
  | "not_found"
  | "resource_exhausted"
  | "unauthenticated"
  | "unavailable"
  | "unimplemented"
  | (string & {});

/** Why a call failed. */
export class NavError extends Error {
  override readonly name = "NavError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Whether a call failed only because the daemon cannot be reached just now. */
export function isOutage(error: unknown): error is NavError {
  return error instanceof NavError && error.code === "unavailable";
}

export function ignore(): void {
  // Stands for a handler where a failure needs none.
}

/** An outage is no bug, so a call that nobody awaits must not end the process for one. */
export function tolerant<T>(promise: Promise<T>): Promise<T> {
  const result: Promise<T> = promise.catch((error: unknown) => {
    if (isOutage(error)) result.catch(ignore);
    throw error;
  });
  return result;
}

export function failure(code: ErrorCode, message: string): Promise<never> {
  return tolerant(Promise.reject(new NavError(code, message)));
}
