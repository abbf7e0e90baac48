#pragma once
first_layer __INCLUDE_LEVEL__
#include_next <layered.h>
