import java.io.*;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.ToIntFunction;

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
    public interface Action { void run() throws Exception; }
    public interface SeatAction { void run(int seat) throws Exception; }
    public interface Move<T> { void make(int seat, T value) throws Exception; }
    public interface SheetAnswerer { Object answer(Sheet sheet) throws Exception; }
    public interface RoundAction { void run(int[] bids, int[] tricks) throws Exception; }
    public interface EditAction { void run(int roundIndex, int[] bids, int[] tricks) throws Exception; }
    private interface RequestHandler { Object handleRequest(Map<String, Object> request) throws Exception; }

    /** As {@code turned} in {@code dealt}, for an engine that tells only the trump. */
    public static final String UNTOLD = "(untold)";

    private static final int PROTOCOL = 1;
    private static final List<String> SUITS = Arrays.asList("C", "D", "H", "S");
    /** The default capacity of a Linux pipe. */
    // An Error, so that an engine's `catch (Exception e)` does not catch it.
    private static final Error ABORT_ERROR = new Error("the kit aborted the request");
    private static final int READ_BUFFER_SIZE = 1 << 16;
    private static final BufferedReader PROTOCOL_INPUT = new BufferedReader(
        new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8), READ_BUFFER_SIZE);
    private static final OutputStream PROTOCOL_OUTPUT = new FileOutputStream(FileDescriptor.out);

    static {
        try {
            System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, "UTF-8"));
        } catch (UnsupportedEncodingException error) { // Java 8 has no constructor that takes a Charset
            throw new UncheckedIOException(error);
        }
        // Separate the engine's standard I/O from the protocol messages.
        System.setOut(System.err);
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    private final Map<String, Object> helloMessage;
    private final Map<String, RequestHandler> handlers = new LinkedHashMap<>();
    private String[] declaredAbilities = {"own_deals"};

    public WizardKit(String name) {
        helloMessage = buildMap("type", "hello", "protocol", PROTOCOL, "name", name);
        rules("classic").players(3, 4, 5, 6);
    }

    /** The rule sets played. By default, classic. */
    public WizardKit rules(String... rules) { helloMessage.put("rules", rules); return this; }
    /** The player counts. By default, 3 to 6. */
    public WizardKit players(int... players) { helloMessage.put("players", players); return this; }
    /** Any of own_deals (the default), kit_deals, refuse, strays, blocking_pauses and shows; or refuse, edit and undo. */
    public WizardKit can(String... abilities) { declaredAbilities = abilities; return this; }
    /** The names of things that must leave the game as it was. */
    public WizardKit interludes(String... names) { helloMessage.put("interludes", names); return this; }
    /** With this, findings also give the engine's own names. */
    public WizardKit cards(Cards<?, ?> cards) { helloMessage.put("names", cards.buildEngineNames()); return this; }

    /** Plays a whole game before it returns. */
    public WizardKit playGame(Play play) { return registerPlayHandler("play_game", play); }
    /** The same for one round of {@code table.size} cards. */
    public WizardKit playRound(Play play) { return registerPlayHandler("play_round", play); }
    /** From cards, trump and turned, the winning position. */
    public WizardKit trickWinner(Answerer answerer) { return registerQuestionHandler("trick_winner", answerer); }
    /** From cards and turned, the credits by position. */
    public WizardKit trickCredits(Answerer answerer) { return registerQuestionHandler("trick_credits", answerer); }
    /** From players, hand, trick, trump and turned, the cards that may be played. */
    public WizardKit legalCards(Answerer answerer) { return registerQuestionHandler("legal_cards", answerer); }
    /** From bid and credits, the points. */
    public WizardKit score(Answerer answerer) { return registerQuestionHandler("score", answerer); }

    /** For a score keeper: from a sheet, what its driver's {@code run} returns. */
    public WizardKit scoreSheet(SheetAnswerer answerer) {
        handlers.put("score_sheet", request -> buildMap("type", "answer", "value", answerer.answer(new Sheet(request))));
        return this;
    }

    /** Answers the kit's requests, and ends the process when its input ends. */
    public void serve() {
        List<String> abilities = new ArrayList<>(handlers.keySet());
        Collections.addAll(abilities, declaredAbilities);
        abilities.add("abort");
        helloMessage.put("can", abilities);
        handlers.put("hello", request -> helloMessage);
        for (;;) {
            try {
                Map<String, Object> request = receiveMessage();
                RequestHandler handler = handlers.get(request.get("type"));
                if (handler == null) throw new IllegalArgumentException("unknown request " + request.get("type"));
                send(handler.handleRequest(request));
            } catch (Throwable error) {
                StringWriter trace = new StringWriter();
                error.printStackTrace(new PrintWriter(trace));
                send(buildMap("type", "error", "message", trace.toString().replace("\t", "  "),
                    "not_implemented", isNotImplemented(error)));
            }
        }
    }

    /** Whether {@code error} marks unwritten code. The JDK throws the same class for a change to an immutable list. */
    private static boolean isNotImplemented(Throwable error) {
        StackTraceElement[] frames = error.getStackTrace();
        return error.getClass().getSimpleName().startsWith("NotImplemented")
            || error instanceof UnsupportedOperationException && frames.length > 0 && !frames[0].getClassName().startsWith("java.");
    }

    /** A new list that may be changed, with each item converted. */
    public static <A, B> List<B> map(Iterable<A> items, Function<? super A, ? extends B> convert) {
        List<B> converted = new ArrayList<>();
        for (A item : items) converted.add(convert.apply(item));
        return converted;
    }

    /** A seat's view, for {@code bid} and {@code card}. Both are by seat, with null for what is hidden. */
    public static Object sees(Object hands, Object bids) { return buildMap("hands", hands, "bids", bids); }

    /** A text of JSON as a value, so that {@code shown} can have it compared part by part. */
    public static Object json(String text) { return new Parser(text).parseValue(); }

    private WizardKit registerPlayHandler(String type, Play play) {
        handlers.put(type, request -> {
            Table table = new Table(request);
            try {
                play.play(table);
            } catch (Throwable error) {
                if (!table.isAborted) throw error;
            } finally {
                table.close();
            }
            if (table.viewError != null) throw table.viewError; // the engine caught the error, as servers do on send
            return buildMap("type", "done");
        });
        return this;
    }

    private WizardKit registerQuestionHandler(String type, Answerer answerer) {
        handlers.put(type, request -> buildMap("type", "answer", "value", answerer.answer(new Question(request))));
        return this;
    }

    /** A single question's fields. Those that it lacks are null or 0. */
    public static final class Question {
        public final String rules, trump, turned;
        public final List<String> cards, hand, trick;
        public final int players, bid, credits;

        private Question(Map<String, Object> request) {
            rules = getField(request, "rules");
            trump = getField(request, "trump");
            turned = getField(request, "turned");
            cards = getField(request, "cards");
            hand = getField(request, "hand");
            trick = getField(request, "trick");
            players = getIntField(request, "players");
            bid = getIntField(request, "bid");
            credits = getIntField(request, "credits");
        }
    }

    /** The kit's cards: the hands by seat, and the turned card or null. */
    public static final class Deal {
        public final List<List<String>> hands;
        public final String turned;

        private Deal(Map<String, Object> value) {
            hands = getField(value, "hands");
            turned = getField(value, "turned");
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
        /** Whether the kit wants to hear, through {@code shown}, what each seat is given. */
        public final boolean show;
        private final Set<Object> sentTypesThisRound = Collections.synchronizedSet(new HashSet<>());
        private boolean isClosed;
        private volatile boolean isAborted;
        private volatile RuntimeException viewError;

        private Table(Map<String, Object> request) {
            rules = getField(request, "rules");
            deals = (String) request.getOrDefault("deals", "engine");
            players = getIntField(request, "players");
            seed = getIntField(request, "seed");
            size = getIntField(request, "size");
            show = Boolean.TRUE.equals(request.get("show"));
        }

        /** The loop for an engine that takes moves. {@code turn} gives null at the end. */
        public Driver drive(Callable<Turn> turn) { return new Driver(this, turn); }

        /** {@code dealer} is null for an engine that has none, here and in {@code dealt}. */
        public Deal deal(Number dealer, int size) {
            return new Deal(requestAnswer("type", "deal", "dealer", dealer, "size", size));
        }

        /** Returns C, D, H or S. Any other answer is refused here, since no engine's type holds it. */
        public String trump(int seat) {
            for (;;) {
                String suit = requestAnswer("type", "trump", "seat", seat);
                if (SUITS.contains(suit)) return suit;
                refused("not a suit");
            }
        }

        /** Once a round, after trump is settled. {@code turned} and {@code trump} are null for none. */
        public void dealt(Number dealer, Object hands, String turned, String trump) {
            if (UNTOLD.equals(turned)) sendMessage("type", "dealt", "dealer", dealer, "hands", hands, "trump", trump);
            else sendMessage("type", "dealt", "dealer", dealer, "hands", hands, "turned", turned, "trump", trump);
        }

        /** For an engine that does not keep trump. */
        public void dealt(Number dealer, Object hands, String turned) {
            sendMessage("type", "dealt", "dealer", dealer, "hands", hands, "turned", turned);
        }

        public int bid(int seat) { return bid(seat, null, null); }
        public int bid(int seat, Object offered) { return bid(seat, offered, null); }

        /** An answer that is no int is refused here. One such as -1 is the engine's to refuse. */
        public int bid(int seat, Object offered, Object sees) {
            for (;;) {
                Double bid = requestAnswer("type", "bid", "seat", seat, "offered", offered, "sees", sees);
                if (bid == bid.intValue()) return bid.intValue();
                refused("not an int");
            }
        }

        public String card(int seat) { return card(seat, null, null); }
        public String card(int seat, Object offered) { return card(seat, offered, null); }

        public String card(int seat, Object offered, Object sees) {
            return requestAnswer("type", "card", "seat", seat, "offered", offered, "sees", sees);
        }

        /** A "trump", "bid" or "card" that the engine chose itself for that seat. */
        public void moved(int seat, String kind, Object value) {
            sendMessage("type", "moved", "seat", seat, "kind", kind, "value", value);
        }

        /** Anything that the engine gives to that seat's player. An object is compared by its fields. */
        public void shown(int seat, Object value) {
            if (!show) return;
            Object encoded;
            try {
                encoded = new ViewEncoder().encodeView(value);
            } catch (RuntimeException error) {
                if (viewError == null) viewError = error;
                throw error;
            }
            sendMessage("type", "shown", "seat", seat, "value", encoded);
        }

        /** Rejects the last answer. Ask the same question next. */
        public void refused() { refused(null); }
        public void refused(String reason) { sendMessage("type", "refused", "reason", reason); }
        /** After a classic trick: the winner's seat. */
        public void trick(int winner) { sendMessage("type", "trick", "winner", winner); }
        /** After any trick: its credits by seat. */
        public void trickCredits(Object credits) { sendMessage("type", "trick", "credits", credits); }

        /** Ends a round. Each is by seat, or null if the engine does not keep it. */
        public void scored(Object credits, Object points, Object totals) {
            sendMessage("type", "scored", "credits", credits, "points", points, "totals", totals);
        }

        /** After a game's last round: the winners' seats. */
        public void over(Object winners) { sendMessage("type", "over", "winners", winners); }

        private synchronized void sendMessage(Object... keysAndValues) {
            // The kit would attribute a late message to the next request.
            if (isClosed) throw new IllegalStateException(keysAndValues[1] + " after the request ended: wait for the engine");
            send(buildMap(keysAndValues));
            if (keysAndValues[1].equals("scored")) sentTypesThisRound.clear();
            else sentTypesThisRound.add(keysAndValues[1]);
        }

        private synchronized Map<String, Object> requestReply(Object... keysAndValues) {
            if (viewError != null && !isAborted) { // the request fails now, since the kit may abort it before its end
                isAborted = true;
                throw ABORT_ERROR;
            }
            sendMessage(keysAndValues);
            Map<String, Object> reply = receiveMessage();
            isAborted = reply.get("type").equals("abort");
            if (isAborted) throw ABORT_ERROR;
            return reply;
        }

        private <T> T requestAnswer(Object... keysAndValues) {
            Map<String, Object> reply = requestReply(keysAndValues);
            if (reply.get("type").equals("answer")) return getField(reply, "value");
            throw new IllegalStateException("strays and interludes need table.drive");
        }

        private synchronized void close() { isClosed = true; }
    }

    // Engines that take moves

    /** What the engine waits for: a "trump", "bid" or "card" from a seat. */
    public static final class Turn {
        /** The engine waits with no move due. */
        public static final Turn PAUSE = new Turn("pause", 0);

        private final String kind;
        private final int seat;
        private final Object offered, sees;

        public Turn(String kind, int seat) { this(kind, seat, null, null); }
        public Turn(String kind, int seat, Object offered) { this(kind, seat, offered, null); }

        public Turn(String kind, int seat, Object offered, Object sees) {
            if (!Arrays.asList("trump", "bid", "card", "pause").contains(kind)) {
                throw new IllegalArgumentException("A turn's kind is trump, bid, card or pause, not " + kind);
            }
            this.kind = kind;
            this.seat = seat;
            this.offered = offered;
            this.sees = sees;
        }
    }

    /**
     * Asks the kit for each turn until there is none, and hands the moves over. A move is refused if it throws
     * one of the refusals or leaves the state as it was, or if the adapter calls {@code table.refused}.
     */
    public static final class Driver {
        private final Table table;
        private final Callable<Turn> turn;
        private final Map<String, Move<Object>> movesByKind = new HashMap<>();
        private final Map<String, SeatAction> interludes = new HashMap<>();
        private Class<?>[] refusals = {};
        private Callable<?> state;
        private Action settle = () -> {}, resume, dealt;
        private volatile Throwable uncaughtError;

        private Driver(Table table, Callable<Turn> turn) {
            this.table = table;
            this.turn = turn;
        }

        /** Is given C, D, H or S. Any other suit is refused here, since no engine's type holds it. */
        public Driver trump(Move<String> move) {
            return registerMove("trump", (seat, suit) -> {
                if (SUITS.contains(suit)) move.make(seat, (String) suit);
                else table.refused("not a suit");
            });
        }

        /** A bid that is no int is refused here. One such as -1 is the engine's to refuse. */
        public Driver bid(Move<Integer> move) {
            return registerMove("bid", (seat, value) -> {
                Double bid = (Double) value;
                if (bid == bid.intValue()) move.make(seat, bid.intValue());
                else table.refused("not an int");
            });
        }

        public Driver card(Move<String> move) { return registerMove("card", (seat, name) -> move.make(seat, (String) name)); }
        /** The exceptions by which the engine refuses a move. */
        public Driver refusals(Class<?>... exceptions) { refusals = exceptions; return this; }
        /** For an engine that refuses by silence: plain data that changes when a move is taken. */
        public Driver state(Callable<?> state) { this.state = state; return this; }
        /** Ends a pause. */
        public Driver resume(Action resume) { this.resume = resume; return this; }
        /** Waits for events that come later. */
        public Driver settle(Action settle) { this.settle = settle; return this; }
        /** Is run before each round's first bid, to call {@code table.dealt}. */
        public Driver dealt(Action dealt) { this.dealt = dealt; return this; }
        public Driver interlude(String name, SeatAction action) { interludes.put(name, action); return this; }

        public void run() throws Exception {
            // An uncaught exception in an engine thread leaves the state unchanged, which would look like a refusal.
            Thread.UncaughtExceptionHandler previousHandler = Thread.getDefaultUncaughtExceptionHandler();
            Thread.setDefaultUncaughtExceptionHandler((thread, error) -> uncaughtError = error);
            try {
                waitForEngine();
                for (Turn currentTurn; (currentTurn = turn.call()) != null; ) playTurn(currentTurn);
            } finally {
                Thread.setDefaultUncaughtExceptionHandler(previousHandler);
            }
        }

        private void playTurn(Turn currentTurn) throws Exception {
            if (dealt != null && currentTurn.kind.equals("bid") && !table.sentTypesThisRound.contains("dealt")) dealt.run();
            Map<String, Object> reply = table.requestReply(
                "type", currentTurn.kind, "seat", currentTurn.seat, "offered", currentTurn.offered, "sees", currentTurn.sees);
            if (reply.get("type").equals("interlude")) {
                String name = getField(reply, "name");
                requireCallback(interludes.get(name), "interlude '" + name + "'").run(getIntField(reply, "seat"));
                waitForEngine();
            } else if (reply.get("type").equals("move")) {
                submitMove(getIntField(reply, "seat"), getField(reply, "kind"), reply.get("value"));
            } else if (currentTurn.kind.equals("pause")) {
                requireCallback(resume, "`resume`, to end the pause").run();
                waitForEngine();
            } else {
                requireCallback(movesByKind.get(currentTurn.kind), "`" + currentTurn.kind + "`");
                submitMove(currentTurn.seat, currentTurn.kind, reply.get("value"));
            }
        }

        private void submitMove(int seat, String kind, Object value) throws Exception {
            String stateBefore = takeSnapshot(), reason = null;
            table.sentTypesThisRound.remove("refused");
            try {
                if (movesByKind.containsKey(kind)) movesByKind.get(kind).make(seat, value);
                else reason = "the engine has no such move";
            } catch (Exception error) {
                if (!isRefusal(error, refusals)) throw error;
                reason = error.toString();
            }
            waitForEngine();
            boolean isRefused = reason != null || (state != null && takeSnapshot().equals(stateBefore));
            if (isRefused && !table.sentTypesThisRound.contains("refused")) table.refused(reason);
        }

        private void waitForEngine() throws Exception {
            settle.run();
            if (uncaughtError != null) throw new IllegalStateException("one of the engine's threads died", uncaughtError);
        }

        private String takeSnapshot() throws Exception {
            return state == null ? "" : toJson(state.call());
        }

        private static <T> T requireCallback(T callback, String description) {
            return Objects.requireNonNull(callback, "drive was given no " + description);
        }

        private Driver registerMove(String kind, Move<Object> move) { movesByKind.put(kind, move); return this; }
    }

    // Score keepers

    /** A request to start a new game and to make its entries. */
    public static final class Sheet {
        public final String rules;
        public final int players;
        private final List<Map<String, Object>> entries;

        private Sheet(Map<String, Object> request) {
            rules = getField(request, "rules");
            players = getIntField(request, "players");
            entries = getField(request, "entries");
        }

        /** {@code state} is called at the start and after each entry. */
        public SheetDriver drive(Callable<SheetState> state) { return new SheetDriver(entries, state); }
    }

    /** A score keeper's state. Lists are by seat, and seats count from 0. Set only what it keeps. */
    public static final class SheetState {
        private final Map<String, Object> fields;

        public SheetState(Object totals) { fields = buildMap("totals", copyList(totals)); }

        /** Of the last round. */
        public SheetState points(Object points) { fields.put("points", copyList(points)); return this; }
        /** Of the next round, as are the dealer and the first bidder. */
        public SheetState size(Number size) { fields.put("size", size); return this; }
        public SheetState dealer(Number seat) { fields.put("dealer", seat); return this; }
        public SheetState firstBidder(Number seat) { fields.put("first_bidder", seat); return this; }
        public SheetState over(boolean isOver) { fields.put("over", isOver); return this; }
        /** Ignored until the game is over. */
        public SheetState winners(Object seats) { fields.put("winners", copyList(seats)); return this; }

        // The score keeper may change its arrays and lists in place.
        private static Object copyList(Object values) {
            if (values instanceof Iterable) return map((Iterable<?>) values, value -> value);
            return values != null && values.getClass().isArray() ? listArrayItems(values) : values;
        }
    }

    /** Makes each entry. One is refused if it throws one of the refusals or leaves the state as it was. */
    public static final class SheetDriver {
        private final List<Map<String, Object>> entries;
        private final Callable<SheetState> state;
        private final Map<String, Action> interludes = new HashMap<>();
        private Class<?>[] refusals = {};
        private RoundAction addRound;
        private EditAction editRound;
        private Action undoRound;

        private SheetDriver(List<Map<String, Object>> entries, Callable<SheetState> state) {
            this.entries = entries;
            this.state = state;
        }

        public SheetDriver addRound(RoundAction action) { addRound = action; return this; }
        /** The round's index counts from 0. */
        public SheetDriver editRound(EditAction action) { editRound = action; return this; }
        /** Removes the last round. */
        public SheetDriver undoRound(Action action) { undoRound = action; return this; }
        /** The exceptions by which the score keeper refuses an entry. */
        public SheetDriver refusals(Class<?>... exceptions) { refusals = exceptions; return this; }
        public SheetDriver interlude(String name, Action action) { interludes.put(name, action); return this; }

        /** Returns the state at the start and after each entry. */
        public List<Object> run() throws Exception {
            Map<String, Object> snapshot = state.call().fields;
            List<Object> states = new ArrayList<>(Collections.singleton(snapshot));
            for (Map<String, Object> entry : entries) {
                boolean canBeRefused = !entry.get("kind").equals("interlude"), isRefused = false;
                Action action = findAction(entry);
                try {
                    action.run();
                } catch (Exception error) {
                    isRefused = canBeRefused && isRefusal(error, refusals);
                    if (!isRefused) throw error;
                }
                Map<String, Object> previousSnapshot = snapshot;
                snapshot = state.call().fields;
                Map<String, Object> fields = new LinkedHashMap<>(snapshot);
                if (isRefused || (canBeRefused && snapshot.equals(previousSnapshot))) fields.put("refused", true);
                states.add(fields);
            }
            return states;
        }

        private Action findAction(Map<String, Object> entry) {
            switch ((String) entry.get("kind")) {
                case "round":
                    RoundAction add = Driver.requireCallback(addRound, "`addRound`");
                    return () -> add.run(getIntArray(entry, "bids"), getIntArray(entry, "credits"));
                case "edit":
                    EditAction edit = Driver.requireCallback(editRound, "`editRound`");
                    return () -> edit.run(getIntField(entry, "round"), getIntArray(entry, "bids"), getIntArray(entry, "credits"));
                case "undo":
                    return Driver.requireCallback(undoRound, "`undoRound`");
                default:
                    return Driver.requireCallback(interludes.get(entry.get("name")), "interlude '" + entry.get("name") + "'");
            }
        }

        private static int[] getIntArray(Map<String, Object> entry, String name) {
            return WizardKit.<List<Number>>getField(entry, name).stream().mapToInt(Number::intValue).toArray();
        }
    }

    private static boolean isRefusal(Exception error, Class<?>[] refusals) {
        return Arrays.stream(refusals).anyMatch(refusal -> refusal.isInstance(error));
    }

    // Names

    /** The kit's names for an engine's cards, of type C, and its suits, of type S. */
    public static final class Cards<C, S> {
        private static final int JESTER_RANK = 0, WIZARD_RANK = 14;

        private final List<C> deck;
        private final Function<C, S> suitOf;
        private final ToIntFunction<C> rankOf;
        private final List<S> suits;

        /** A rank is 1 to 13 for 2 to A, 14 for a Wizard and 0 for a Jester. The suits stand for C, D, H and S. */
        @SafeVarargs
        public Cards(Iterable<C> deck, Function<C, S> suitOf, ToIntFunction<C> rankOf, S... suits) {
            this.deck = map(deck, card -> card);
            this.suitOf = suitOf;
            this.rankOf = rankOf;
            this.suits = new ArrayList<>();
            for (S suit : suits) this.suits.add(suit);
            if (new HashSet<>(this.suits).size() != 4) throw new IllegalArgumentException("Cards takes 4 suits");
        }

        /** A card that has no name is sent as it is, for the kit to report. */
        public String name(C card) {
            if (card == null) return null;
            int rank = rankOf.applyAsInt(card);
            if (rank == WIZARD_RANK || rank == JESTER_RANK) return rank == WIZARD_RANK ? "Wizard" : "Jester";
            S suit = suitOf.apply(card);
            boolean isOrdinary = suits.contains(suit) && rank > JESTER_RANK && rank < WIZARD_RANK;
            return isOrdinary ? "23456789TJQKA".charAt(rank - 1) + letter(suit) : suit + " " + rank;
        }

        public List<String> names(Iterable<C> cards) { return map(cards, this::name); }
        public C card(String name) { return card(name, Collections.emptyList()); }

        /** The copy in {@code among}, if there is one. */
        public C card(String name, Iterable<C> among) {
            List<C> pile = map(among, card -> card);
            pile.addAll(deck);
            return take(name, pile);
        }

        /** Removes the card of that name from a hand or deck, and returns it. */
        public C take(String name, List<C> pile) {
            if (name == null) return null;
            for (int index = 0; index < pile.size(); index++) if (name.equals(name(pile.get(index)))) return pile.remove(index);
            throw new NoSuchElementException("There is no " + name + " left among the engine's cards");
        }

        /** The kit's letter for a suit, or null for no trump. */
        public String letter(S suit) {
            return suit == null ? null : suits.contains(suit) ? SUITS.get(suits.indexOf(suit)) : suit.toString();
        }

        public S suit(String letter) { return letter == null ? null : suits.get(SUITS.indexOf(letter)); }

        /**
         * A whole deck that deals the kit's cards from its front: to seat {@code first} first, a whole hand at a
         * time unless {@code oneByOne}, and then the turned card.
         */
        public List<C> stacked(Deal deal, int first, boolean oneByOne) {
            List<C> remainingCards = new ArrayList<>(deck), stackedDeck = new ArrayList<>();
            List<List<C>> hands = map(deal.hands, hand -> map(hand, name -> take(name, remainingCards)));
            Collections.rotate(hands, -first);
            int playerCount = hands.size(), handSize = hands.get(0).size();
            for (int index = 0; index < playerCount * handSize; index++) {
                stackedDeck.add(oneByOne
                    ? hands.get(index % playerCount).get(index / playerCount)
                    : hands.get(index / handSize).get(index % handSize));
            }
            if (deal.turned != null) stackedDeck.add(take(deal.turned, remainingCards));
            stackedDeck.addAll(remainingCards);
            return stackedDeck;
        }

        private Map<String, String> buildEngineNames() {
            Map<String, String> engineNames = new LinkedHashMap<>();
            for (S suit : suits) engineNames.put(letter(suit), suit.toString());
            for (C card : deck) engineNames.put(name(card), suitOf.apply(card) + " " + rankOf.applyAsInt(card));
            engineNames.keySet().removeIf(name -> name.length() > 2); // only an ordinary card has a 2-character name
            return engineNames;
        }
    }

    // Views

    /**
     * Converts a view to JSON data that is equal only for equal contents. A type that JSON lacks gets a tag,
     * which is a key in angle brackets. A key that is not a string is its JSON in angle brackets, and a string key
     * that starts with an opening angle bracket gets a second one.
     */
    private static final class ViewEncoder {
        /** Limits recursion, so that a deep view fails with a clear error. */
        private static final int MAX_DEPTH = 100;
        /** An item takes at least two bytes, so more do not fit in a message. */
        private static final int MAX_ITEM_COUNT = 500_000;
        private static final Class<?>[] TEXTUAL_TYPES = {
            UUID.class, TemporalAccessor.class, TemporalAmount.class, BitSet.class, Path.class, File.class,
            java.net.URI.class, Locale.class, AtomicBoolean.class, OptionalInt.class, OptionalLong.class,
            OptionalDouble.class, Class.class,
        };
        private static final ClassValue<List<Field>> FIELDS_BY_CLASS = new ClassValue<List<Field>>() {
            @Override protected List<Field> computeValue(Class<?> type) {
                List<Field> fields = new ArrayList<>();
                for (Field field : type.getDeclaredFields()) {
                    if (field.isSynthetic() || (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) != 0) continue;
                    field.setAccessible(true);
                    fields.add(field);
                }
                if (type.getSuperclass() != null) fields.addAll(get(type.getSuperclass()));
                return fields;
            }
        };

        private final Map<Object, Integer> ancestorDepths = new IdentityHashMap<>();
        private final Deque<Object> path = new ArrayDeque<>();
        private int itemCount;

        Object encodeView(Object view) {
            try {
                return encodeValue(view);
            } catch (IllegalAccessException | RuntimeException error) {
                StringBuilder message = new StringBuilder("table.shown cannot encode value");
                for (Object segment : path) message.append(segment instanceof Integer ? "[" + segment + "]" : "." + segment);
                throw new IllegalArgumentException(message + ": " + (error.getMessage() == null ? error : error.getMessage()));
            }
        }

        private Object encodeChild(Object segment, Object value) throws IllegalAccessException {
            path.addLast(segment);
            Object encoded = encodeValue(value);
            path.removeLast();
            return encoded;
        }

        private Object encodeValue(Object value) throws IllegalAccessException {
            if (++itemCount > MAX_ITEM_COUNT) {
                throw new IllegalArgumentException("the view has more than " + MAX_ITEM_COUNT + " items");
            }
            if (value == null || value instanceof Boolean) return value;
            if (value instanceof CharSequence || value instanceof Character) return value.toString();
            if (value instanceof Number && isJdkClass(value.getClass())) {
                return Double.isFinite(((Number) value).doubleValue()) ? value : buildMap("<float>", value.toString());
            }
            if (value instanceof Enum) {
                Enum<?> constant = (Enum<?>) value;
                return buildMap("<enum>", constant.getDeclaringClass().getSimpleName() + "." + constant.name());
            }
            int depth = ancestorDepths.size();
            Integer ancestorDepth = ancestorDepths.putIfAbsent(value, depth);
            if (ancestorDepth != null) return buildMap("<cycle>", depth - ancestorDepth);
            if (depth >= MAX_DEPTH) throw new IllegalArgumentException("it is nested more than " + MAX_DEPTH + " levels deep");
            Object encoded = encodeObject(value);
            ancestorDepths.remove(value);
            return encoded;
        }

        private Object encodeObject(Object value) throws IllegalAccessException {
            Class<?> type = value.getClass();
            if (value instanceof Map) return encodeMap((Map<?, ?>) value);
            if (type.isArray()) return encodeItems(listArrayItems(value));
            if (value instanceof Collection) return encodeItems((Collection<?>) value);
            if (value instanceof Optional) return buildMap("<Optional>", encodeValue(((Optional<?>) value).orElse(null)));
            if (value instanceof AtomicReference) return encodeValue(((AtomicReference<?>) value).get());
            if (value instanceof Date) return buildMap("<Date>", ((Date) value).getTime());
            if (value instanceof Map.Entry) {
                return encodeItems(Arrays.asList(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue()));
            }
            for (Class<?> textualType : TEXTUAL_TYPES) {
                if (textualType.isInstance(value)) return buildMap("<" + textualType.getSimpleName() + ">", value.toString());
            }
            if (value instanceof Iterable) return encodeItems((Iterable<?>) value);
            if (type.isSynthetic()) throw new IllegalArgumentException("a lambda has no data to compare");
            if (isJdkClass(type)) throw new IllegalArgumentException("a " + type.getName() + " has no data to compare");
            Map<String, Object> encoded = buildMap("<class>", type.getName());
            for (Field field : FIELDS_BY_CLASS.get(type)) {
                putUnique(encoded, field.getName(), encodeChild(field.getName(), field.get(value)));
            }
            return encoded;
        }

        private List<Object> encodeItems(Iterable<?> items) throws IllegalAccessException {
            List<Object> encoded = new ArrayList<>();
            for (Object item : items) encoded.add(encodeChild(encoded.size(), item));
            // The iteration order of a hash set depends on identity hash codes and on insertion history.
            if (items instanceof Set && !(items instanceof LinkedHashSet)) encoded.sort(Comparator.comparing(WizardKit::toJson));
            return encoded;
        }

        private Map<String, Object> encodeMap(Map<?, ?> map) throws IllegalAccessException {
            List<Map.Entry<String, Object>> entries = new ArrayList<>();
            boolean hasOnlyStringKeys = true;
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                Object key = encodeChild("(key)", entry.getKey());
                hasOnlyStringKeys &= key instanceof String;
                String name = key instanceof String ? (String) key : toJson(key) + ">";
                if (!(key instanceof String) || name.startsWith("<")) name = "<" + name;
                entries.add(new AbstractMap.SimpleEntry<>(name, encodeChild(name, entry.getValue())));
            }
            if (!hasOnlyStringKeys && !(map instanceof LinkedHashMap)) {
                entries.sort(Map.Entry.<String, Object>comparingByKey().thenComparing(entry -> toJson(entry.getValue())));
            }
            Map<String, Object> encoded = new LinkedHashMap<>();
            for (Map.Entry<String, Object> entry : entries) putUnique(encoded, entry.getKey(), entry.getValue());
            return encoded;
        }

        /**
         * Adds {@code value} to {@code encoded} under {@code name}, with a prefix if that name exists. Names repeat
         * for distinct keys with equal contents, and for a field that hides an inherited one.
         */
        private static void putUnique(Map<String, Object> encoded, String name, Object value) {
            encoded.put(encoded.containsKey(name) ? "<#" + encoded.size() + ">" + name : name, value);
        }

        private static boolean isJdkClass(Class<?> type) {
            return type.getClassLoader() == null || type.getName().startsWith("java.");
        }
    }

    // Transport

    private static Map<String, Object> buildMap(Object... keysAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            fields.put((String) keysAndValues[index], keysAndValues[index + 1]);
        }
        return fields;
    }

    @SuppressWarnings("unchecked")
    private static <T> T getField(Map<String, Object> message, String name) { return (T) message.get(name); }

    private static int getIntField(Map<String, Object> message, String name) {
        return ((Number) message.getOrDefault(name, 0)).intValue();
    }

    // Writes `message` unbuffered, so that a slow step or a hang is not attributed to the previous step.
    private static synchronized void send(Object message) {
        String line = toJson(message) + "\n"; // encode first, so that an encoding error writes no partial line
        try {
            PROTOCOL_OUTPUT.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException closedPipeError) {
            Runtime.getRuntime().halt(0);
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> receiveMessage() {
        try {
            for (;;) {
                String line = PROTOCOL_INPUT.readLine();
                if (line == null) System.exit(0); // merely returning would wait for the engine's threads
                if (!line.trim().isEmpty()) return (Map<String, Object>) new Parser(line).parseValue();
            }
        } catch (IOException error) {
            error.printStackTrace();
            System.exit(1);
            throw new UncheckedIOException(error);
        }
    }

    // JSON

    private static String toJson(Object value) {
        StringBuilder json = new StringBuilder();
        appendJson(value, json);
        return json.toString();
    }

    private static List<Object> listArrayItems(Object array) {
        List<Object> items = new ArrayList<>();
        for (int index = 0; index < Array.getLength(array); index++) items.add(Array.get(array, index));
        return items;
    }

    private static void appendJson(Object value, StringBuilder json) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            json.append(value);
        } else if (value instanceof CharSequence || value instanceof Character) {
            json.append('"');
            for (char character : value.toString().toCharArray()) {
                // UTF-8 would replace a lone surrogate with a question mark.
                if (character == '"' || character == '\\') json.append('\\').append(character);
                else if (character < ' ' || Character.isSurrogate(character)) json.append(String.format("\\u%04x", (int) character));
                else json.append(character);
            }
            json.append('"');
        } else if (value instanceof Map) {
            String separator = "";
            json.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                appendJson(String.valueOf(entry.getKey()), json.append(separator));
                appendJson(entry.getValue(), json.append(':'));
                separator = ",";
            }
            json.append('}');
        } else if (value instanceof Iterable) {
            String separator = "";
            json.append('[');
            for (Object item : (Iterable<?>) value) {
                appendJson(item, json.append(separator));
                separator = ",";
            }
            json.append(']');
        } else if (value.getClass().isArray()) {
            appendJson(listArrayItems(value), json);
        } else {
            throw new IllegalArgumentException(value + " cannot be sent: give cards as names such as TH, and numbers");
        }
    }

    /** Parses one line of JSON. A number becomes a Double, or a BigInteger if a Double could lose digits. */
    private static final class Parser {
        /** A Double represents every integer of up to this many digits exactly. */
        private static final int MAX_EXACT_DIGIT_COUNT = 15;

        private final String text;
        private int index;

        Parser(String text) { this.text = text; }

        Object parseValue() {
            if (consumeToken("{")) {
                Map<String, Object> object = new LinkedHashMap<>();
                while (!consumeToken("}")) {
                    if (!object.isEmpty()) expectToken(",");
                    expectToken("\"");
                    String key = parseStringBody();
                    expectToken(":");
                    object.put(key, parseValue());
                }
                return object;
            }
            if (consumeToken("[")) {
                List<Object> list = new ArrayList<>();
                while (!consumeToken("]")) {
                    if (!list.isEmpty()) expectToken(",");
                    list.add(parseValue());
                }
                return list;
            }
            if (consumeToken("\"")) return parseStringBody();
            if (consumeToken("null")) return null;
            if (consumeToken("true")) return true;
            if (consumeToken("false")) return false;
            int start = index;
            while (index < text.length() && "+-.0123456789eE".indexOf(text.charAt(index)) >= 0) index++;
            String number = text.substring(start, index);
            if (number.length() > MAX_EXACT_DIGIT_COUNT && number.matches("-?\\d+")) return new BigInteger(number);
            return Double.valueOf(number);
        }

        private String parseStringBody() {
            StringBuilder string = new StringBuilder();
            for (char character; (character = text.charAt(index++)) != '"'; string.append(character)) {
                if (character != '\\') continue;
                character = text.charAt(index++);
                if (character == 'u') character = (char) Integer.parseInt(text.substring(index, index += 4), 16);
                else character = "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(character));
            }
            return string.toString();
        }

        private boolean consumeToken(String token) {
            while (index < text.length() && text.charAt(index) <= ' ') index++;
            boolean isMatch = text.startsWith(token, index);
            if (isMatch) index += token.length();
            return isMatch;
        }

        private void expectToken(String token) {
            if (!consumeToken(token)) throw new IllegalArgumentException("not JSON: " + token + " is missing at " + index);
        }
    }
}
