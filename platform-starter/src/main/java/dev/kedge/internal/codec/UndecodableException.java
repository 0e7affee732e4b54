package dev.kedge.internal.codec;

import dev.kedge.NonRetryableException;

/** Bytes that are not a value of the expected type, or would be read as a different value. Reading again won't help. */
public final class UndecodableException extends NonRetryableException {

    private static final long serialVersionUID = 1L;

    public UndecodableException(String message) {
        super(message);
    }

    public UndecodableException(String message, Throwable cause) {
        super(message, cause);
    }
}
