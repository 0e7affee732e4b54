package dev.kedge.internal.kafka.hop;

/** A record's value that tuples are being added to. */
interface OpenParcel {

    int tuples();

    /** That of its first tuple, which places it as it would any of them. */
    byte[] key();

    /** Returns the record's value, and starts afresh. A lone frame goes as it is. */
    byte[] seal();
}
