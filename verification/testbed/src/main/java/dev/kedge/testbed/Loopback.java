package dev.kedge.testbed;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;

/** Ports on the loopback interface. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the ephemeral range, so that no outgoing connection takes a port while its server is restarting.
    private static final int FIRST_PORT = 20_000;
    private static final int PORT_LIMIT = 32_000;

    // Holding a port's UDP twin keeps every JVM from handing the port out again while its server is not listening.
    private static final Queue<DatagramSocket> reservations = new ConcurrentLinkedQueue<>();

    private Loopback() {}

    /** A port that nothing listens on, and that no running JVM has been given before. */
    public static int freePort() {
        for (int attempt = 0; attempt < 1000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, PORT_LIMIT);
            if (reserve(port) && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST);
    }

    private static boolean reserve(int port) {
        try {
            return reservations.add(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
        } catch (SocketException taken) {
            return false;
        }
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
