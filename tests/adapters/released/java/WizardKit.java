import java.io.*;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Function;

/**
 * The engine's side of the Wizard conformance protocol, version 1. It needs no editing, and nothing
 * but Java 8.
 *
 * <pre>new WizardKit("mine").score(q -&gt; myScore(q.bid, q.credits)).serve();</pre>
 *
 * Give any of the functions: the kit is told which there are. One that throws fails only its own
 * request. Wherever the protocol has a list, an array or any Iterable will do.
 */
public final class WizardKit {
    public interface Play { void play(Table table) throws Exception; }
    public interface Answerer { Object answer(Question question) throws Exception; }
    private interface Handler { Object reply(Map<String, Object> request) throws Exception; }

    private static final int PROTOCOL = 1;
    private static final List<String> SUITS = Arrays.asList("C", "D", "H", "S");
    private static final BufferedReader IN = new BufferedReader(
        new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8), 1 << 16);
    private static final Writer OUT = new BufferedWriter(
        new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 1 << 16);

    static {
        // The engine's printing and reading must not touch the messages.
        System.setOut(System.err);
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    private final Map<String, Object> hello;
    private final Map<String, Handler> handlers = new LinkedHashMap<>();
    private String[] can = {"own_deals"};

    public WizardKit(String name) {
        hello = fields("type", "hello", "protocol", PROTOCOL, "name", name);
        rules("classic").players(3, 4, 5, 6);
    }

    /** The rule sets played. By default, classic. */
    public WizardKit rules(String... rules) { hello.put("rules", rules); return this; }
    /** The player counts. By default, 3 to 6. */
    public WizardKit players(int... players) { hello.put("players", players); return this; }
    /** Any of own_deals (the default), kit_deals and refuse. */
    public WizardKit can(String... abilities) { can = abilities; return this; }

    /** Plays a whole game before it returns. */
    public WizardKit playGame(Play play) { return plays("play_game", play); }
    /** The same for one round of {@code table.size} cards. */
    public WizardKit playRound(Play play) { return plays("play_round", play); }
    /** From cards, trump and turned, the winning position. */
    public WizardKit trickWinner(Answerer answerer) { return answers("trick_winner", answerer); }
    /** From cards and turned, the credits by position. */
    public WizardKit trickCredits(Answerer answerer) { return answers("trick_credits", answerer); }
    /** From players, hand, trick, trump and turned, the cards that may be played. */
    public WizardKit legalCards(Answerer answerer) { return answers("legal_cards", answerer); }
    /** From bid and credits, the points. */
    public WizardKit score(Answerer answerer) { return answers("score", answerer); }

    /** Answers the kit's requests, and ends the process when its input ends. */
    public void serve() {
        // If the engine exits, what it had said until then shows the kit where.
        Runtime.getRuntime().addShutdownHook(new Thread(WizardKit::flush));
        List<String> abilities = new ArrayList<>(handlers.keySet());
        Collections.addAll(abilities, can);
        hello.put("can", abilities);
        handlers.put("hello", request -> hello);
        for (;;) {
            try {
                Map<String, Object> request = receive();
                Handler handler = handlers.get(request.get("type"));
                if (handler == null) throw new IllegalArgumentException("unknown request " + request.get("type"));
                send(handler.reply(request));
            } catch (Throwable error) {
                StringWriter trace = new StringWriter();
                error.printStackTrace(new PrintWriter(trace));
                send(fields("type", "error", "message", trace.toString().replace("\t", "  ")));
            }
        }
    }

    /** A new list that may be changed, with each item converted. */
    public static <A, B> List<B> map(Iterable<A> items, Function<? super A, ? extends B> convert) {
        List<B> converted = new ArrayList<>();
        for (A item : items) converted.add(convert.apply(item));
        return converted;
    }

    /** A seat's view, for {@code bid} and {@code card}. Both are by seat, with null for what is hidden. */
    public static Object sees(Object hands, Object bids) { return fields("hands", hands, "bids", bids); }

    private WizardKit plays(String type, Play play) {
        handlers.put(type, request -> {
            Table table = new Table(request);
            try {
                play.play(table);
            } finally {
                table.close();
            }
            return fields("type", "done");
        });
        return this;
    }

    private WizardKit answers(String type, Answerer answerer) {
        handlers.put(type, request -> fields("type", "answer", "value", answerer.answer(new Question(request))));
        return this;
    }

    /** A single question's fields. Those that it lacks are null or 0. */
    public static final class Question {
        public final String rules, trump, turned;
        public final List<String> cards, hand, trick;
        public final int players, bid, credits;

        private Question(Map<String, Object> request) {
            rules = field(request, "rules");
            trump = field(request, "trump");
            turned = field(request, "turned");
            cards = field(request, "cards");
            hand = field(request, "hand");
            trick = field(request, "trick");
            players = whole(request, "players");
            bid = whole(request, "bid");
            credits = whole(request, "credits");
        }
    }

    /** The kit's cards: the hands by seat, and the turned card or null. */
    public static final class Deal {
        public final List<List<String>> hands;
        public final String turned;

        private Deal(Map<String, Object> value) {
            hands = field(value, "hands");
            turned = field(value, "turned");
        }
    }

    /** The request's fields, and a method for each message. Any thread may call them. */
    public static final class Table {
        public final String rules;
        /** "kit" if every round's cards must come from {@code deal}, else "engine". */
        public final String deals;
        public final int players, seed;
        /** The hand size, in playRound only. */
        public final int size;
        private boolean closed;

        private Table(Map<String, Object> request) {
            rules = field(request, "rules");
            deals = (String) request.getOrDefault("deals", "engine");
            players = whole(request, "players");
            seed = whole(request, "seed");
            size = whole(request, "size");
        }

        public Deal deal(int dealer, int size) {
            return new Deal(ask("type", "deal", "dealer", dealer, "size", size));
        }

        /** Returns C, D, H or S. Any other answer is refused here, since no engine's type holds it. */
        public String trump(int seat) {
            for (;;) {
                String suit = ask("type", "trump", "seat", seat);
                if (SUITS.contains(suit)) return suit;
                refused("not a suit");
            }
        }

        /** Once a round, after trump is settled. {@code turned} and {@code trump} are null for none. */
        public void dealt(int dealer, Object hands, String turned, String trump) {
            tell("type", "dealt", "dealer", dealer, "hands", hands, "turned", turned, "trump", trump);
        }

        /** For an engine that does not keep trump. */
        public void dealt(int dealer, Object hands, String turned) {
            tell("type", "dealt", "dealer", dealer, "hands", hands, "turned", turned);
        }

        public int bid(int seat) { return bid(seat, null, null); }
        public int bid(int seat, Object offered) { return bid(seat, offered, null); }

        /** An answer that is no int is refused here. One such as -1 is the engine's to refuse. */
        public int bid(int seat, Object offered, Object sees) {
            for (;;) {
                Double bid = ask("type", "bid", "seat", seat, "offered", offered, "sees", sees);
                if (bid == bid.intValue()) return bid.intValue();
                refused("not an int");
            }
        }

        public String card(int seat) { return card(seat, null, null); }
        public String card(int seat, Object offered) { return card(seat, offered, null); }

        public String card(int seat, Object offered, Object sees) {
            return ask("type", "card", "seat", seat, "offered", offered, "sees", sees);
        }

        /** Rejects the last answer. Ask the same question next. */
        public void refused() { refused(null); }
        public void refused(String reason) { tell("type", "refused", "reason", reason); }
        /** After a classic trick: the winner's seat. */
        public void trick(int winner) { tell("type", "trick", "winner", winner); }
        /** After any trick: its credits by seat. */
        public void trickCredits(Object credits) { tell("type", "trick", "credits", credits); }

        /** Ends a round. Each is by seat, or null if the engine does not keep it. */
        public void scored(Object credits, Object points, Object totals) {
            tell("type", "scored", "credits", credits, "points", points, "totals", totals);
        }

        /** After a game's last round: the winners' seats. */
        public void over(Object winners) { tell("type", "over", "winners", winners); }

        private synchronized void tell(Object... pairs) {
            // A late message would be taken as part of the next request.
            if (closed) throw new IllegalStateException(pairs[1] + " after the request ended: wait for the engine");
            send(fields(pairs));
        }

        private synchronized <T> T ask(Object... pairs) {
            tell(pairs);
            return field(receive(), "value");
        }

        private synchronized void close() { closed = true; }
    }

    // Transport

    private static Map<String, Object> fields(Object... pairs) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int at = 0; at < pairs.length; at += 2) fields.put((String) pairs[at], pairs[at + 1]);
        return fields;
    }

    @SuppressWarnings("unchecked")
    private static <T> T field(Map<String, Object> message, String name) { return (T) message.get(name); }

    private static int whole(Map<String, Object> message, String name) {
        return ((Number) message.getOrDefault(name, 0)).intValue();
    }

    private static void send(Object message) {
        StringBuilder line = new StringBuilder(); // whole, or not at all
        write(message, line);
        try {
            OUT.write(line.append('\n').toString());
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void flush() {
        try {
            OUT.flush();
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> receive() {
        try {
            for (;;) {
                if (!IN.ready()) flush(); // only here, so that a batch of questions shares one write
                String line = IN.readLine();
                if (line == null) System.exit(0); // merely returning would wait for the engine's threads
                if (!line.trim().isEmpty()) return (Map<String, Object>) new Parser(line).value();
            }
        } catch (IOException error) {
            error.printStackTrace();
            System.exit(1);
            throw new UncheckedIOException(error);
        }
    }

    // JSON

    private static void write(Object value, StringBuilder out) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof CharSequence || value instanceof Character) {
            out.append('"');
            for (char c : value.toString().toCharArray()) {
                if (c < ' ' || c == '"' || c == '\\') out.append(String.format("\\u%04x", (int) c));
                else out.append(c);
            }
            out.append('"');
        } else if (value instanceof Map) {
            String comma = "";
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                write(String.valueOf(entry.getKey()), out.append(comma));
                write(entry.getValue(), out.append(':'));
                comma = ",";
            }
            out.append('}');
        } else if (value instanceof Iterable) {
            String comma = "";
            out.append('[');
            for (Object item : (Iterable<?>) value) {
                write(item, out.append(comma));
                comma = ",";
            }
            out.append(']');
        } else if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int at = 0; at < Array.getLength(value); at++) items.add(Array.get(value, at));
            write(items, out);
        } else {
            throw new IllegalArgumentException(value + " cannot be sent: give cards as names such as TH, and numbers");
        }
    }

    /** Reads one of the kit's lines. Every number is a Double. */
    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) { this.text = text; }

        Object value() {
            if (takes("{")) {
                Map<String, Object> object = new HashMap<>();
                while (!takes("}")) {
                    if (!object.isEmpty()) expect(",");
                    expect("\"");
                    String key = restOfString();
                    expect(":");
                    object.put(key, value());
                }
                return object;
            }
            if (takes("[")) {
                List<Object> list = new ArrayList<>();
                while (!takes("]")) {
                    if (!list.isEmpty()) expect(",");
                    list.add(value());
                }
                return list;
            }
            if (takes("\"")) return restOfString();
            if (takes("null")) return null;
            if (takes("true")) return true;
            if (takes("false")) return false;
            int start = at;
            while (at < text.length() && "+-.0123456789eE".indexOf(text.charAt(at)) >= 0) at++;
            return Double.valueOf(text.substring(start, at));
        }

        private String restOfString() {
            StringBuilder string = new StringBuilder();
            for (char c; (c = text.charAt(at++)) != '"'; string.append(c)) {
                if (c != '\\') continue;
                c = text.charAt(at++);
                if (c == 'u') c = (char) Integer.parseInt(text.substring(at, at += 4), 16);
                else c = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(c));
            }
            return string.toString();
        }

        private boolean takes(String word) {
            while (at < text.length() && text.charAt(at) <= ' ') at++;
            boolean found = text.startsWith(word, at);
            if (found) at += word.length();
            return found;
        }

        private void expect(String word) {
            if (!takes(word)) throw new IllegalArgumentException("not JSON: " + word + " is missing at " + at);
        }
    }
}
