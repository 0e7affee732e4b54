package dev.kedge.autoconfigure;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Test;

class BootVersionCheckTest {

    @Test
    void onlyABootBeforeTheFourthIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(() -> BootVersionCheck.check("3.5.16"))
                .withMessageContainingAll("4.0, 4.1 and 4.2", "3.5.16");
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check("4.0.0"));
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check("10.0.0"));
    }
}
