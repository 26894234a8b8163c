export interface Vector {
  x: number;
  y: number;
}

/** What `advance` moves. On a grid with several floors, its height follows the ground too. */
export type Walker = Vector & { height?: number };

/** Changes a unit's height by as much as walking `distance` towards a point of this height does. */
export function climb(unit: Walker, x: number, y: number, height: number, distance: number): void {
  if (unit.height === undefined || !(distance > 0)) return;
  const gap = Math.hypot(x - unit.x, y - unit.y);
  unit.height = distance < gap ? unit.height + ((height - unit.height) * distance) / gap : height;
}

/** Moves `unit` up to `distance` towards a point. Gives what is left, negative if it fell short. */
export function approach(unit: Vector, x: number, y: number, distance: number): number {
  const gap = Math.hypot(x - unit.x, y - unit.y);
  if (gap <= distance) {
    unit.x = x;
    unit.y = y;
  } else if (distance > 0) {
    unit.x += ((x - unit.x) * distance) / gap;
    unit.y += ((y - unit.y) * distance) / gap;
  }
  return distance - gap;
}
