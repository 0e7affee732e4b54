/** Time and wake-ups: real threads in an application, a virtual clock in tests. */
@NullMarked
package dev.kedge.internal.scheduler;

import org.jspecify.annotations.NullMarked;
