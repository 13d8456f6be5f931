#include "cli/planks.h"

#include "cli/scratch.h"

enum { STRIP_POINTS = 1202 };

void planks_write(void) {
    static float points[STRIP_POINTS][3];
    for (size_t i = 0; i < STRIP_POINTS; i++) {
        const size_t rung = i / 2;
        points[i][0] = (float)rung / 100;
        points[i][2] = (float)(i % 2);
    }
    scratch_write("plank.bin", points, sizeof points);
    scratch_write_json(
        "planks.gltf",
        "{'asset':{'version':'2.0'},'buffers':[{'uri':'plank.bin','byteLength':14424}],"
        "'bufferViews':[{'buffer':0,'byteLength':14424}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':1202}],"
        "'materials':[{},{'name':'oak'}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5,'material':1}]}],"
        "'nodes':[{'mesh':0,'scale':[2,2,2]},"
        "{'mesh':0,'translation':[0,1,0],'rotation':[0,1,0,0]},"
        "{'mesh':0,'translation':[0,2,0],'scale':[-1,1,3]},"
        "{'name':'upper','translation':[0,3,0],'children':[4,5]},"
        "{'mesh':0,'rotation':[0.5,0.5,0.5,0.5]},"
        "{'mesh':0,'matrix':[1,0,0,0,0,1,0,0,4,0,-1,0,0,1,0,1]}]}");
}
