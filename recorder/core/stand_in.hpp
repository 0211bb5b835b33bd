#pragma once

// A thread that sleeps until a signal handler asks it to do what the handler must not.

namespace caliq::recorder {

/// It takes no signal, and runs `work` once. False if the system has no thread to give.
bool start_stand_in(void (*work)());

/// Safe in a signal handler.
void wake_stand_in();

}  // namespace caliq::recorder
