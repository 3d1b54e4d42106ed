/* Reads Lustre, in the dialect of JKind, and much of that of Kind 2. */
#ifndef SONDE_FORMATS_LUSTRE_READER_H
#define SONDE_FORMATS_LUSTRE_READER_H

#include "mbt/dataflow/netlist.h"

/* The sorted netlist of the node named `main_node`; if that is null, of the node marked `--%MAIN`,
 * or else of the last. It lives in `p` and keeps its own copy of the text. Bad input unwinds. */
netlist *lustre_read(pool *p, const char *bytes, size_t length, const char *main_node);

#endif
