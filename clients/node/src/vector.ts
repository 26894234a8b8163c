export interface Vector {
  x: number;
  y: number;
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
