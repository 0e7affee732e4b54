package dev.kedge.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;

class LoopbackTest {

    @Test
    void aPortThatWasHandedOutIsFreeForItsServerAndCannotBeReservedAgain() {
        int port = Loopback.freePort();

        assertThat(Loopback.isFree(port)).isTrue();
        assertThatThrownBy(() -> new DatagramSocket(port, InetAddress.getLoopbackAddress()).close())
                .isInstanceOf(BindException.class);
    }
}
