/* A level with instances. */
#pragma once

/* Writes planks.gltf in the scratch folder: one strip of 1,200 triangles, 6 m along X and 1 m along
 * Z, placed in every way. */
void planks_write(void);
