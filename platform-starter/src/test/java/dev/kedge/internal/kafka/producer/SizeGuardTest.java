package dev.kedge.internal.kafka.producer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.kafka.producer.SizeGuard.Kind;
import org.junit.jupiter.api.Test;

class SizeGuardTest {

    private final SizeGuard guard = new SizeGuard();

    @Test
    void aLargeRecordWaitsForTheTinyOnesBeforeIt() {
        assertThat(guard.enter(1)).isEqualTo(Kind.TINY);

        assertThat(guard.enter(50_000)).isNull();
        assertThat(guard.enter(500)).isEqualTo(Kind.ORDINARY);
        guard.leave(Kind.TINY, 1, true);
        assertThat(guard.enter(50_000)).isEqualTo(Kind.UNPROVEN);
    }

    @Test
    void aTinyRecordWaitsForALargeOneUntilThatSizeHasBeenConfirmed() {
        assertThat(guard.enter(50_000)).isEqualTo(Kind.UNPROVEN);
        assertThat(guard.enter(1)).isNull();
        guard.leave(Kind.UNPROVEN, 50_000, false);

        assertThat(guard.enter(50_000)).isEqualTo(Kind.UNPROVEN);
        guard.leave(Kind.UNPROVEN, 50_000, true);

        assertThat(guard.enter(50_000)).isEqualTo(Kind.ORDINARY);
        assertThat(guard.enter(1)).isEqualTo(Kind.TINY);
    }
}
