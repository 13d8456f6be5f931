/* Checks of the curved shapes that clients send. */
#pragma once
#include "base/error.h"
#include "shape/spec.h"

status check_torus(const torus_spec *spec, error *err);
status check_nurbs(const nurbs_spec *spec, error *err);
status check_implicit(const implicit_spec *spec, error *err);
