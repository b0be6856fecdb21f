javac -d wizard-classes Adapter.java
wizard-rules doctor
wizard-rules check --effort quick
