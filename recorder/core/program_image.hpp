#pragma once

// What lies where in the process's memory.

#include <cstdint>

namespace caliq::recorder {

/// Before any other use, once.
void map_program_image();

/// Whether the text at this address can never change: it is in a read-only segment of the program
/// or of a library that was loaded with it, and so cannot be unloaded.
bool is_literal(const char* text);

/// Whether `malloc` is linked into the program itself, rather than loaded with a library.
bool has_allocator_in_program();

/// Whether this instruction belongs to the C library, the memory allocator or the loader.
bool is_system_code(std::uintptr_t address);

}  // namespace caliq::recorder
