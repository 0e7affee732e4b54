/** Types that have a format of their own: Avro's, Protobuf's, and those of the application's codecs. */
@NullMarked
package dev.kedge.internal.codec.schema;

import org.jspecify.annotations.NullMarked;
