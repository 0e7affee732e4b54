/** Real servers and processes on loopback, for this project's tests, demo and benchmarks. Not published. */
@NullMarked
package dev.kedge.testbed;

import org.jspecify.annotations.NullMarked;
