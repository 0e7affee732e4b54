package dev.kedge.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback interface. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the ephemeral range, so that no outgoing connection takes a port while its server is restarting.
    private static final int FIRST_PORT = 20_000;
    private static final int PORT_LIMIT = 32_000;

    private static final Set<Integer> handedOut = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** A port that nothing listens on, and that this JVM has not been given before. */
    public static int freePort() {
        for (int attempt = 0; attempt < 1000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, PORT_LIMIT);
            if (handedOut.add(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST);
    }

    public static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
