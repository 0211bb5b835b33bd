#pragma once

// A thread that sleeps until a signal handler asks it to do what the handler must not. It ends
// with the program's first thread, or a `pthread_exit` there would leave the process alive for
// good.

namespace caliq::recorder {

/// It takes no signal, and runs `work` once. Does nothing if the system has no thread to give.
void start_stand_in(void (*work)());

/// Says whether there is one. Safe in a signal handler.
bool wake_stand_in();

/// Ends it until the next start, so that a program with one thread forks as such. Says whether
/// there was one.
bool pause_stand_in();

/// In the child of a fork, which has no such thread.
void forget_stand_in();

}  // namespace caliq::recorder
