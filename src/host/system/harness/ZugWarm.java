// Runs a Java solution for each order, with its classes loaded anew so that its static fields start afresh.
import java.io.*;
import java.lang.reflect.Method;
import java.net.*;
import java.util.*;

public class ZugWarm {
    static volatile boolean hasFailed;

    static void run(String name, URL classes, String[] arguments) throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ZugWarm.class.getClassLoader().getParent());
                InputStream input = new BufferedInputStream(new FileInputStream(System.getenv("ZUG_INPUT")));
                PrintStream output = new PrintStream(new BufferedOutputStream(new FileOutputStream(System.getenv("ZUG_OUTPUT"))))) {
            System.setIn(input);
            System.setOut(output);
            Method main = loader.loadClass(name).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (!before.contains(thread) && !thread.isDaemon()) thread.join();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        InputStream orders = System.in;
        PrintStream replies = System.out;
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> hasFailed = true);
        while (orders.read() >= 0) {
            run(arguments[0], new File(arguments[1]).toURI().toURL(), Arrays.copyOfRange(arguments, 2, arguments.length));
            replies.print(hasFailed ? "1\n" : "0\n");
            replies.flush();
        }
    }
}
