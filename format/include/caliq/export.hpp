#pragma once

/// Marks what a shared library of caliq's lets programs see.
#define CALIQ_EXPORT __attribute__((visibility("default")))
