package dev.kedge.internal;

import static dev.kedge.internal.Interleavings.check;
import static dev.kedge.internal.Interleavings.together;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.jetbrains.lincheck.LincheckAssertionError;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** If Lincheck lost sight of the threads, the other tests would pass without having tried anything. */
@Tag("slow")
class InterleavingsTest {

    private static final class Counter {
        int count;

        void add() {
            count++;
        }
    }

    @Test
    void aLostUpdateIsFoundAtOnce() {
        assertThrows(
                LincheckAssertionError.class,
                () -> check(50, () -> {
                    Counter counter = new Counter();
                    together(counter::add, counter::add);
                    assertEquals(2, counter.count);
                }));
    }
}
