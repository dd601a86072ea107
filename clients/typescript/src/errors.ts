/** Any failure of memlace. The message gives the cause and the remedy. */
export class MemlaceError extends Error {
  override name = this.constructor.name;
}

/** The call is wrong or over a limit. */
export class InvalidInputError extends MemlaceError {}

/** No memory or entity has that id or name. */
export class NotFoundError extends MemlaceError {}

/** The token is missing or unknown, or does not allow the call. */
export class AccessError extends MemlaceError {}

/** The program, the server, its ledger or a model cannot be reached. */
export class UnavailableError extends MemlaceError {}

/** The store cannot be opened, read or written. */
export class StoreError extends MemlaceError {}
