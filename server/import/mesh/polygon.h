// What the readers of meshes share.
#pragma once

#include "import/importer.h"

// `triangles` is a fan over a polygon of `corners` corners. If the polygon is concave, this
// replaces them with as many that lie inside it.
bool mend_concave_fan(importer *im, const float *vertices, uint32_t *triangles, size_t corners);

// Says in the reply's rule how the map's mesh is read.
void explain_mesh(importer *im);
