// The documents that ui/documents.h makes. An event's address, "at", is its sequence number.

/**
 * @typedef {object} Summary
 * @property {string} name The log's.
 * @property {boolean} showsSecrets
 * @property {RunSummary[]} runs The log's own, and perhaps one to compare it with.
 */

/**
 * @typedef {object} RunSummary
 * @property {string} title
 * @property {string} note
 * @property {number} first The events that can be shown run from here
 * @property {number} last to here.
 * @property {number} pageSize Page N holds this many events, from N * pageSize + 1.
 * @property {number} objectPageSize The same for an ObjectPage.
 * @property {number[]} versions The resourceVersion before each page.
 * @property {string[]} lanes
 * @property {{writes: number, problems: number}[]} bins Equal parts of the run.
 * @property {Finding[]} findings
 */

/**
 * @typedef {object} Finding
 * @property {string} name
 * @property {string} message
 * @property {number} at
 * @property {string} [object]
 */

/**
 * @typedef {"create" | "change" | "remove" | "noop" | "refusal" | "read" | "stale" | "delivery"
 *   | "begin" | "end" | "failure" | "fault" | "crash" | "delay" | "step" | "process" | "output"
 *   | "finding"} Mark
 */

/**
 * @typedef {object} LogEvent
 * @property {number} at
 * @property {number} version The resourceVersion after it.
 * @property {string} time RFC 3339, to the microsecond.
 * @property {number} lane
 * @property {Mark} mark
 * @property {string} text
 * @property {string} [label] A word or two, for the axis.
 * @property {string} [object]
 * @property {number} [reconcile]
 * @property {number} [began] Where that reconcile did.
 * @property {number} [twin] The like moment of the other run.
 * @property {boolean} [hasRequest]
 */

/**
 * @typedef {object} Span
 * @property {"reconcile" | "failed" | "lag" | "down"} kind
 * @property {number} from
 * @property {number} to
 * @property {number} lane
 * @property {number} [reconcile]
 */

/**
 * @typedef {object} Arrow
 * @property {"woke" | "missed" | "inferred"} kind
 * @property {number} from
 * @property {number} to
 * @property {number} fromLane
 * @property {number} toLane
 */

/** @typedef {"write" | "problem"} Landmark */

/**
 * @typedef {object} EventPage
 * @property {LogEvent[]} events
 * @property {Span[]} spans Those that overlap the page.
 * @property {Arrow[]} arrows Those with an end in the page.
 * @property {Record<Landmark, number[]>} landmarks The page's, and the nearest on either side.
 */

/**
 * @typedef {object} ObjectNode
 * @property {string} id
 * @property {number} at From when it is so.
 * @property {string} kind
 * @property {string} namespace
 * @property {string} name
 * @property {string} uid
 * @property {string[]} owners UIDs, the controller's first.
 * @property {string} status Its readiness, or "Gone".
 * @property {string} reason
 */

/**
 * @typedef {object} ObjectPage
 * @property {ObjectNode[]} nodes As before the page, then each change in order.
 */

/**
 * @typedef {object} YamlLine
 * @property {string} text
 * @property {"added" | "removed"} [change]
 * @property {number} [by] The write that set it.
 */

/**
 * @typedef {object} Author
 * @property {string} actor
 * @property {number} version
 * @property {number} [reconcile]
 */

/**
 * @typedef {object} Version
 * @property {string} title
 * @property {"create" | "change" | "remove"} mark
 * @property {YamlLine[]} lines
 * @property {Record<number, Author>} authors Of this write, and of those that the lines name.
 */

export {};
