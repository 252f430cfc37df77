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
 * @property {boolean} isWhole Whether that is all of the log.
 * @property {number} firstDifference From the other run; 0 if there is none in this one.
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
 * @property {number} [like] The same event in the other run, or else its like moment.
 * @property {boolean} [onlyHere] The other run has no such event.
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
 * @property {string} [digest] Equal in two runs if the object is.
 * @property {boolean} [initial] Every cluster starts with it, so a run may have it unlisted.
 */

/**
 * @typedef {object} ObjectPage
 * @property {ObjectNode[]} nodes As before the page, then each change in order.
 */

/**
 * @typedef {object} YamlLine
 * @property {string} text
 * @property {"added" | "removed"} [change]
 * @property {number} by The write that set it.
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

/**
 * An empty part admits all.
 * @typedef {object} Filter
 * @property {string[]} words
 * @property {string[]} resources
 * @property {string} name
 * @property {string} namespace
 * @property {number[]} lanes
 * @property {string[]} fields
 * @property {boolean} writes
 * @property {boolean} refusals
 * @property {number} from
 * @property {number} to
 */

/**
 * @typedef {object} Matches
 * @property {number[]} found
 * @property {number} upTo The last event that was searched.
 */

/**
 * @typedef {object} FilterNames
 * @property {Record<string, {resources: string[], namespaced: boolean}>} kinds By how they are typed.
 * @property {string[]} resources Those that the shown events have.
 * @property {string[]} namespaces The same.
 */

/** @typedef {string | [keys: string, index: number, label: string]} PathStep A member or an item. */

/**
 * @typedef {object} SearchableEvent
 * @property {number} at
 * @property {number} lane
 * @property {string} resource
 * @property {string} namespace
 * @property {string} name
 * @property {boolean} wrote
 * @property {boolean} refused
 * @property {number[]} changed Among the page's paths.
 * @property {number[]} dropped The same.
 * @property {string} text
 */

/**
 * @typedef {object} SearchablePage
 * @property {SearchableEvent[]} events
 * @property {PathStep[][]} paths
 */

/**
 * @typedef {object} Reason
 * @property {string} text
 * @property {number} at The event that shows it, or 0.
 * @property {Reason[]} causes
 */

/**
 * @typedef {object} Why
 * @property {number} from It holds from this event
 * @property {number} to to this one.
 * @property {string} status
 * @property {Reason[]} reasons
 */

export {};
