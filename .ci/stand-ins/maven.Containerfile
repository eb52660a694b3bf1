FROM docker.io/library/buildpack-deps:bookworm
ENV JAVA_HOME=/opt/java/openjdk MAVEN_HOME=/usr/share/maven MAVEN_CONFIG=/root/.m2 PATH=/opt/java/openjdk/bin:$PATH
COPY openjdk /opt/java/openjdk
COPY maven /usr/share/maven
# With no network, a folder stands in for the repository.
COPY jars /srv/jars
RUN echo '<settings><mirrors><mirror><id>folder</id><mirrorOf>*</mirrorOf><url>file:///srv/jars</url></mirror></mirrors></settings>' \
  >$MAVEN_HOME/conf/settings.xml && ln -s $MAVEN_HOME/bin/mvn /usr/bin/mvn && mvn --version
CMD ["mvn"]
