// Builds behaviour trees as nested values, and flattens them for the wire.
import type * as api from "./generated/schema.js";

/** A node with the nodes under it. One value may be used in several places. */
export interface Behaviour extends Omit<api.TreeNodeInput, "children"> {
  children?: readonly Behaviour[];
}

export type Target = api.TreeNodeTargetInput;

const COMPARISONS = {
  "==": "EQUAL",
  "!=": "NOT_EQUAL",
  "<": "LESS",
  "<=": "LESS_OR_EQUAL",
  ">": "GREATER",
  ">=": "GREATER_OR_EQUAL",
} as const;

function comparisonOf(sign: keyof typeof COMPARISONS): api.TreeNodeComparison {
  if (Object.hasOwn(COMPARISONS, sign)) return COMPARISONS[sign];
  throw new TypeError(`"${sign}" is no comparison; use ${Object.keys(COMPARISONS).join(" ")}`);
}

function flatten(root: Behaviour): api.TreeNodeInput[] {
  // A Map's iterator also visits what is added meanwhile.
  const indexes = new Map([[root, 0]]);
  const indexOf = (node: Behaviour): number => {
    if (!indexes.has(node)) indexes.set(node, indexes.size);
    return indexes.get(node) ?? 0;
  };
  return Array.from(indexes.keys(), (node) => ({ ...node, children: node.children?.map(indexOf) }));
}

export const bt = {
  /** The first child that does not fail. It starts again from the first every tick. */
  selector: (...children: Behaviour[]): Behaviour => ({ kind: "SELECTOR", children }),
  /** Each child in turn while they succeed. It starts again from the first every tick. */
  sequence: (...children: Behaviour[]): Behaviour => ({ kind: "SEQUENCE", children }),
  /** A sequence that resumes at its running child. */
  sequenceWithMemory: (...children: Behaviour[]): Behaviour => ({
    kind: "SEQUENCE_WITH_MEMORY",
    children,
  }),
  invert: (child: Behaviour): Behaviour => ({ kind: "INVERT", children: [child] }),

  compare: (key: string, sign: keyof typeof COMPARISONS, value: number | boolean): Behaviour => ({
    kind: "COMPARE",
    key,
    comparison: comparisonOf(sign),
    value: Number(value),
  }),
  within: (target: Target, distance: number): Behaviour => ({ kind: "WITHIN", target, distance }),
  inSight: (
    target: Target,
    distance?: number,
    eye?: { sightProfile?: string; eyeHeight?: number },
  ): Behaviour => ({ kind: "IN_SIGHT", target, distance, ...eye }),
  reachable: (target: Target): Behaviour => ({ kind: "REACHABLE", target }),
  arrived: (): Behaviour => ({ kind: "ARRIVED" }),

  wait: (seconds: number): Behaviour => ({ kind: "WAIT", seconds }),
  moveTo: (target: Target): Behaviour => ({ kind: "MOVE_TO", target }),
  follow: (what: { field: string } | { group: number }): Behaviour => ({ kind: "FOLLOW", ...what }),
  chase: (target: Target, distance?: number): Behaviour => ({ kind: "CHASE", target, distance }),
  /** Runs until the target is `distance` away, or without one for as long as it exists. */
  flee: (target: Target, distance?: number): Behaviour => ({ kind: "FLEE", target, distance }),
  hold: (): Behaviour => ({ kind: "HOLD" }),
  stop: (): Behaviour => ({ kind: "STOP" }),
  set: (key: string, value: number | boolean): Behaviour => ({ kind: "SET", key, value: Number(value) }),
  /** With `wait`, it runs until the room calls `report`. The event names its `target` agent. */
  emit: (event: string, options: { wait?: boolean; target?: Target } = {}): Behaviour => ({
    kind: "EMIT",
    event,
    ...options,
  }),

  /** Labels a node for error messages. */
  named: (name: string, node: Behaviour): Behaviour => ({ ...node, name }),
  /** The `nodes` of a PutTree request. */
  flatten,
};
