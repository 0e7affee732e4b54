/** JSON, as records are read and as state is stored. */
@NullMarked
package dev.kedge.internal.codec.json;

import org.jspecify.annotations.NullMarked;
