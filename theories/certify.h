/* With assertions on, a theory tells a checker in checkers/ what its literals mean and how it
 * reasons, and the checker rules on each clause that the theory gives the core. */
#ifndef SONDE_THEORIES_CERTIFY_H
#define SONDE_THEORIES_CERTIFY_H

/* Makes the call only with assertions on. */
#ifdef NDEBUG
#define CERTIFY(call) ((void)0)
#else
#define CERTIFY(call) (call)
#endif

#endif
