/** What the features ask of each other. They implement these, and {@code assembly} connects them. */
@NullMarked
package dev.kedge.internal.spi;

import org.jspecify.annotations.NullMarked;
