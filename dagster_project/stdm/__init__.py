"""An ETL pipeline and metrics warehouse for Salesforce Agentforce."""
