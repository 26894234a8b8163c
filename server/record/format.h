// What the daemon and navctl agree on. proto/navd/v1/recording.proto describes the file.
#pragma once

#include <navd/v1/recording.pb-c.h>

#define RECORDING_FORMAT "navd recording"
#define RECORDING_SUFFIX ".navrec"

enum { RECORDING_VERSION = 1 };

// The numbers of Recording's fields, for those that are read or written without unpacking it.
enum { RECORDING_VERSION_FIELD = 2, RECORDING_SNAPSHOT_FIELD = 7 };
