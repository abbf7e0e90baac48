#ifndef GUARD
#define GUARD
second_layer __INCLUDE_LEVEL__ __FILE_NAME__
#endif
